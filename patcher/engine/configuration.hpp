#pragma once

#include <memory>
#include <vector>

#include "engine/settings.hpp"
#include "os/log.hpp"

namespace shadermend {

struct ConfigurationState;

// Settings that have been read and checked, and a tally of what came of them. One per instance.
class Configuration {
 public:
  // Bad input is logged and left out. `log` must outlive this.
  Configuration(const Settings& settings, const Log& log);
  ~Configuration();

  // The user gave no patch, defect, rule, dump or replacement.
  bool empty() const;
  // Some rule, for whichever application or device, changes what a device looks like.
  bool has_device_actions() const;
  SettingsFault fault() const;
  std::vector<std::filesystem::path> rule_files() const;
  // The summary, and warnings of rules and replacements that were never used.
  void log_summary() const;

  ConfigurationState& state() const { return *state_; }

 private:
  std::unique_ptr<ConfigurationState> state_;
};

}  // namespace shadermend
