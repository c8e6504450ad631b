// Puts single instructions under a condition.
#pragma once

#include <vector>

#include "spirv/analysis/control_flow.hpp"
#include "spirv/ir/builder.hpp"

namespace shadermend {

struct BlockInstruction {
  BlockIndex block;
  Instruction instruction;
};

// Each instruction then runs only if condition() holds, and otherwise gives zero. The pointers and
// images that it uses are made under the condition too. condition() writes its code before the
// instruction, and may rewrite that. `sites` are in the module's order; `flow` is then out of date.
void predicate(const ControlFlow& flow, const std::vector<BlockInstruction>& sites,
               Callback<Value(Builder&, const BlockInstruction&)> condition);

}  // namespace shadermend
