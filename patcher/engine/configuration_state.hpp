// The inside of a Configuration, for the engine alone.
#pragma once

#include <atomic>
#include <map>
#include <optional>

#include "engine/diagnosis_settings.hpp"
#include "engine/dump.hpp"
#include "engine/rewrite_tally.hpp"
#include "engine/rule_files.hpp"
#include "engine/settings.hpp"

namespace shadermend {

// Once raised it is only read, so threads that keep raising it do not fight over its cache line.
class Flag {
 public:
  bool raised() const { return raised_.load(std::memory_order_relaxed); }
  // True for the one call that raises it.
  bool raise() { return !raised() && !raised_.exchange(true, std::memory_order_relaxed); }

 private:
  std::atomic<bool> raised_{false};
};

struct ConfigurationState {
  struct RuleTally {
    Flag in_force;  // On a device that was given shaders.
    Flag matched;
  };
  struct ReplacementFile {
    Path path;
    Flag asked_for;
  };
  struct PatchTally {
    std::atomic<std::size_t> applied{0};
    std::atomic<std::size_t> declined{0};
  };

  explicit ConfigurationState(const Log& its_log) : log(its_log) {}
  RuleTally& tally_of(const Rule& rule) { return rule_tallies[&rule - rules.rules.data()]; }
  bool is_live(const Rule& rule) const {
    return &rule >= rules.rules.data() + (rules.rules.size() - live_rules);
  }

  const Log& log;
  bool empty = true;
  bool validate = false;
  bool live = false;
  SettingsFault fault = SettingsFault::None;
  PatchSet patches;
  PatchSet defects;
  LoadedRules rules;
  std::size_t live_rules = 0;  // They are the last of `rules`.
  std::vector<std::string> live_rule_errors;
  bool rules_are_named = false;  // Else they come from the default folders.
  Flag logged_rule_mistakes;
  std::map<std::uint64_t, ReplacementFile> replacements;
  std::uint64_t replacements_digest = 0;
  std::optional<Dump> dump;
  std::optional<DiagnosisSettings> diagnosis;

  Flag saw_shaders;
  Flag used_cached_shaders;
  std::vector<RuleTally> rule_tallies;
  RewriteTally rewrite_tally;
  std::map<const Patch*, PatchTally> patch_tallies;  // Has every patch and defect from the start.
  std::atomic<std::size_t> seen{0};                  // Counted only when the summary is logged.
  std::atomic<std::size_t> changed{0};
  std::atomic<std::size_t> changed_for_pipelines{0};
  std::atomic<std::size_t> replaced{0};
};

// Of a file's bytes; a fixed number if it cannot be read.
std::uint64_t file_digest(const Path& path);

}  // namespace shadermend
