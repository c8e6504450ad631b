// What a module needs to stay valid after it gains branches.
#pragma once

#include "spirv/analysis/control_flow.hpp"

namespace shadermend {

// Whether it makes a pointer or an image, and the same one whenever it runs.
bool can_be_recomputed(Instruction definition);

// Gives the OpPhis of `target` operands for the labels of its new predecessors: the values that
// they take from their earliest block. Call repair_flow after the last new branch.
void add_phi_parents(const ControlFlow& flow, BlockIndex target, std::span<const Id> parents);

// False if a new branch between these blocks leaves every value in reach of its uses.
bool needs_repair(const ControlFlow& flow, BlockIndex from, BlockIndex to);

// Makes a block return from its function, with zero if that has a result.
void return_from(const Block& block);

// `before` was made before the branches were added. A value that no longer dominates a use gets
// there through a variable, so the use sees its latest value, or zero; a pointer or an image is
// computed again. An OpUnreachable that can now be reached returns. Throws Declined.
void repair_flow(const ControlFlow& before);

}  // namespace shadermend
