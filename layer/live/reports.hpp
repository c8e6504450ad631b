// What live/live.hpp tells its callers.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "spirv/binary/stage.hpp"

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

}  // namespace shadermend::layer
