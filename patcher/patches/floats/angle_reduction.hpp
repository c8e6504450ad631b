// Payne and Hanek's reduction of an angle, in 32-bit integer code that no fast-math mode can
// change.
#pragma once

#include "spirv/ir/builder.hpp"

namespace shadermend::patches {

// The original angle is `angle` + `quadrant` * pi / 2, less whole turns.
struct ReducedAngle {
  Value angle;     // From -pi / 4 to pi / 4, and right to its last two bits however small it is.
  Value quadrant;  // Unsigned. Only its lowest two bits count.
};

// `x` is a finite 32-bit scalar with a magnitude of 2 or more.
ReducedAngle reduce_angle(Builder& b, Value x);

}  // namespace shadermend::patches
