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
#include "rules/target.hpp"
#include "spirv/binary/stage.hpp"
#include "spirv/binary/words.hpp"

namespace shadermend::layer {

struct ShaderInUse {
  std::uint64_t hash = 0;
  Stage stage = Stage::Other;
  // The translator's name for it, else its debug name, else its source's. It may be empty.
  std::string name;
  // How often it was bound in the work of the last moments: the two seconds or so that end with the
  // latest submission, so that a paused application keeps its list.
  std::uint64_t uses = 0;
  // Those that have changed it, with their options, and the file that has replaced it.
  std::vector<std::string> patches;
  std::string replacement;
};

// The most used first. A module is there once for each stage that it is used in.
std::vector<ShaderInUse> used_shaders();
// Those, and the shaders of every other pipeline and shader object, whose `uses` is 0.
std::vector<ShaderInUse> known_shaders();
// The application's own code, for any of known_shaders().
std::optional<std::vector<Word>> original_code(std::uint64_t hash);

// Something that a change has not reached.
struct Unreached {
  enum class Kind : std::uint8_t {
    Declined,  // A patch that the shader was newly given declined, or found nothing to do.
    Fixed,     // The pipeline cannot be created again.
    Rejected,  // The driver or the engine refused the new code, so the last good version stays.
    Waiting,   // It is built, but the application submits command buffers that it recorded earlier.
  };
  Kind kind = Kind::Declined;
  std::uint64_t shader = 0;
  std::size_t pipelines = 0;  // How many of that shader's share the reason.
  std::string reason;         // A clause, such as "the driver rejected it (VkResult -13)".
};

struct ChangeReport {
  // In the live rules. If there is one, nothing has changed.
  std::vector<std::string> errors;
  // Mistakes in rule files that were not there before. As at a launch, those rules are left out.
  std::vector<std::string> warnings;
  // Pipelines and shader objects that now run other code.
  std::size_t changed = 0;
  std::vector<Unreached> unreached;
};

// Reads the rule files, function libraries and replacements again, puts `live_rules` after the
// files' rules, and returns when that is in force. They are the text of a rule file, with absolute
// paths, or empty; they take the place of those of the last call, and hold for later devices too.
// Pipelines are built on the calling thread and its helpers. Calls take turns.
ChangeReport put_in_force(const std::string& live_rules);

struct ConfigurationInForce {
  Settings settings;  // Their relative paths start at `settings.folder`.
  Target target;      // The application and the device.
  // Its state() names the files that were read. Each put_in_force() makes a new one.
  std::shared_ptr<const Configuration> configuration;
};
// One for each device.
std::vector<ConfigurationInForce> configurations_in_force();

}  // namespace shadermend::layer
