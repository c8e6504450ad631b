#pragma once

#include "spirv/ir/builder.hpp"

namespace shadermend {

// Gives a sample with an implicit level of detail the same gradients explicitly, taken where `b`
// writes. It can then run in divergent flow. Leaves coordinates that are not 32 bits wide.
void use_gradients(Builder& b, Instruction sample);

}  // namespace shadermend
