// Changing shaders while the application runs: all that the control server needs. It covers every
// device of the process that has the setting `live`.
//
// Each function is safe from any thread outside the application's Vulkan calls, also while devices
// come and go, and throws only std::bad_alloc.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/configuration.hpp"
#include "live/reports.hpp"
#include "rules/target.hpp"
#include "spirv/binary/words.hpp"

namespace shadermend::layer {

// Those of every pipeline and shader object, the most used first. A module is there once for each
// stage that it is used in.
std::vector<ShaderInUse> known_shaders();
// The application's own code, for any of known_shaders().
std::optional<std::vector<Word>> original_code(std::uint64_t hash);

// Reads the rule files, function libraries and replacements again, puts `live_rules` after the
// files' rules, and returns when that is in force. They are the text of a rule file, with absolute
// paths, or empty; they take the place of those of the last call, and hold for later devices too.
// So does `dump`, a folder that takes the place of the setting's unless it is empty. Pipelines are
// built on the calling thread and its helpers. Calls take turns.
ChangeReport put_in_force(const std::string& live_rules, const std::string& dump = {});

struct ConfigurationInForce {
  Settings settings;  // Their relative paths start at `settings.folder`.
  Target target;      // The application and the device.
  // Its state() names the files that were read. Each put_in_force() makes a new one.
  std::shared_ptr<const Configuration> configuration;
};
// One for each device.
std::vector<ConfigurationInForce> configurations_in_force();

}  // namespace shadermend::layer
