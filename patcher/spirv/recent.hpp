// Enumerants that are newer than the oldest SPIRV-Headers that the build accepts.
#pragma once

#include "spirv/words.hpp"

namespace shadermend::recent {

inline constexpr auto kOpTypeUntypedPointer = static_cast<spv::Op>(4417);
inline constexpr auto kOpUntypedVariable = static_cast<spv::Op>(4418);
inline constexpr auto kOpExtInstWithForwardRefs = static_cast<spv::Op>(4433);
inline constexpr auto kOpTypeCooperativeMatrix = static_cast<spv::Op>(4456);
inline constexpr auto kFloatControls2 = static_cast<spv::Capability>(6029);
inline constexpr auto kFPFastMathDefault = static_cast<spv::ExecutionMode>(6028);

}  // namespace shadermend::recent
