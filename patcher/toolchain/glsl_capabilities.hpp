#pragma once

#include <optional>

#include "spirv/ir/module.hpp"

namespace shadermend {

// A capability of `result` that a device which takes `original` need not have enabled.
std::optional<spv::Capability> new_capability(Module& original, Module& result);

}  // namespace shadermend
