// One configuration of a live device. It never changes: another takes its place.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "engine/engine.hpp"
#include "settings/settings.hpp"

namespace shadermend::layer {

// What each configuration of an instance starts from.
struct LiveSettings {
  explicit LiveSettings(const LayerSettings& from);

  // Before any file of the settings is read.
  std::chrono::system_clock::time_point created = std::chrono::system_clock::now();
  Settings settings;
  // Apart from the instance's, whose listeners must not be called on the layer's own threads.
  Log log;
};

// What the program has put on top of those.
struct LiveOverrides {
  std::string rules;
  std::string dump;
};

class Snapshot : public std::enable_shared_from_this<Snapshot> {
 public:
  // The one that the device was created with. `engine` must outlive any use of engine().
  Snapshot(std::shared_ptr<const LiveSettings> base, const Engine& engine);
  // Reads the files again.
  Snapshot(const Snapshot& previous, const Target& target, const LiveOverrides& overrides);

  const Engine& engine() const { return *engine_; }
  const Settings& settings() const { return base_->settings; }
  const Configuration& configuration() const { return configuration_; }
  // It is higher for a later one.
  std::uint64_t number() const { return number_; }

 private:
  std::shared_ptr<const LiveSettings> base_;
  std::uint64_t number_ = 1;
  Log silence_{LogLevel::Off};
  Configuration configuration_;
  std::optional<Engine> own_engine_;
  const Engine* engine_;
};

}  // namespace shadermend::layer
