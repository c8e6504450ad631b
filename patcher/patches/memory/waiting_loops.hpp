// An invocation that spins until another writes would wait for ever, if a barrier held up the
// other.
#pragma once

#include "spirv/analysis/control_flow.hpp"

namespace shadermend::patches {

// Whether a loop reads memory that others can write, and cannot end on anything that it moves
// on by itself, as it would on a counter or its place along a list.
bool has_waiting_loop(const ControlFlow& flow);

}  // namespace shadermend::patches
