// Follows each NaN from the instruction that made or loaded it to an output or a store. Beside
// every value on the way goes a tag for each component, through variables, calls and branches.
#pragma once

#include "instrument/latches.hpp"

namespace shadermend {

void track_nans(Latches& latches);

}  // namespace shadermend
