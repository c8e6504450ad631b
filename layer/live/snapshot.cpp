#include "live/snapshot.hpp"

#include <filesystem>
#include <utility>

namespace shadermend::layer {
namespace {

Settings overridden(Settings settings, const LiveOverrides& overrides) {
  settings.live_rules = overrides.rules;
  if (!overrides.dump.empty()) settings.dump = overrides.dump;
  return settings;
}

Settings without_output(Settings settings) {
  settings.dump.clear();
  settings.diagnose.clear();
  return settings;
}

}  // namespace

LiveSettings::LiveSettings(const LayerSettings& from)
    : settings(from.engine), log(from.log_level, from.log_file) {
  // The application may change its folder before the files are read again.
  std::error_code ignored;
  settings.folder = std::filesystem::current_path(ignored).string();
}

// The instance's own configuration may end before those who ask which files were read.
Snapshot::Snapshot(std::shared_ptr<const LiveSettings> base, const Engine& engine)
    : base_(std::move(base)),
      configuration_(without_output(base_->settings), silence_),
      engine_(&engine) {}

Snapshot::Snapshot(const Snapshot& previous, const Target& target, const LiveOverrides& overrides)
    : base_(previous.base_),
      number_(previous.number_ + 1),
      configuration_(overridden(base_->settings, overrides), base_->log),
      engine_(&own_engine_.emplace(configuration_, target)) {}

}  // namespace shadermend::layer
