// Changes to loops.
#pragma once

#include "spirv/analysis/control_flow.hpp"
#include "spirv/ir/builder.hpp"

namespace shadermend {

// Clears bits of an OpLoopMerge's control mask, with their literals, and sets bits that have none.
void change_loop_control(Instruction merge, Word cleared, Word set = 0);

// Moves a loop header's code to a block of its own, where it may branch. Returns that one's label.
Id split_loop_header(const ControlFlow& flow, BlockIndex header);

// Each of these loops counts from 0 whenever it is entered, adding step() for each iteration, and
// leaves instead of starting an iteration once the count is `limit`. A loop that cannot repeat is
// left alone. `headers` are in ascending order. Returns how many were changed; `flow` is then out
// of date. Throws Declined.
std::uint32_t limit_loops(const ControlFlow& flow, const std::vector<BlockIndex>& headers,
                          Word limit, Callback<Value(Builder&)> step);
// The same, where step() also learns the loop, and whether the limit is about to end it.
std::uint32_t limit_loops(const ControlFlow& flow, const std::vector<BlockIndex>& headers,
                          Word limit,
                          Callback<Value(Builder&, BlockIndex header, Value is_over)> step);

// The headers of all loops but those that Builder::count_loop wrote, which must run to their end.
std::vector<BlockIndex> application_loops(const ControlFlow& flow);

}  // namespace shadermend
