// Follows values through local vectors, which translators use as Direct3D's registers.
#pragma once

#include "spirv/ir/module.hpp"

namespace shadermend {

// Whether the two operands of `user`, scalars or vectors, are copies of the same components. Only
// copies shortly before it, in its block, are seen.
bool operands_are_copies(Instruction user);

}  // namespace shadermend
