// Checks of the operations that are undefined without making a NaN: integer division, shifts,
// conversions, clamp and smoothstep.
#pragma once

#include "instrument/latches.hpp"

namespace shadermend {

void check_operands(Latches& latches);

}  // namespace shadermend
