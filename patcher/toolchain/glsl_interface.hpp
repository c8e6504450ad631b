// Whether a module that came back from GLSL can take the place of the original.
#pragma once

#include <optional>
#include <string>

#include "spirv/binary/words.hpp"

namespace shadermend {

// The first difference that a pipeline or a device could notice, as a clause such as "it loses set
// 0 binding 2, ...". Compares the version, memory model, capabilities, entry points, modes, inputs,
// outputs, descriptors with their layouts, and specialization constants. Throws Malformed.
std::optional<std::string> interface_difference(Words original, Words result);

}  // namespace shadermend
