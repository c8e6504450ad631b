// Computes a value earlier than the shader does, from what is there already and from inputs.
#pragma once

#include <optional>
#include <span>

#include "spirv/analysis/control_flow.hpp"
#include "spirv/ir/builder.hpp"

namespace shadermend {

// The new code has no side effects, and is safe for invocations that would not have run the old.
class EarlyValues {
 public:
  struct Place {
    Instruction instruction;
    BlockIndex block = 0;
  };

  explicit EarlyValues(const ControlFlow& flow);

  // `path` ends with an instruction that uses `value`, after the calls that lead to it. `place` is
  // a call or a terminator that dominates the first of those, or is the first.
  bool can_compute(Value value, std::span<const Instruction> path, Place place);
  // Writes the code before `place`. Throws Declined if it cannot.
  Value compute(Value value, std::span<const Instruction> path, Place place);

  // All questions together take linear time. Once that is spent, the answer is no.
  bool spend() {
    if (steps_left_ != 0) --steps_left_;
    return steps_left_ != 0;
  }
  // For repeating questions that had an answer, now with new code in their way.
  void renew_steps() { steps_left_ = 4 * first_steps_; }

 private:
  class Search;

  bool is_written_by_a_callee(Id variable);

  const ControlFlow& flow_;
  std::size_t first_steps_;
  std::size_t steps_left_ = first_steps_;
  std::optional<IdMap> callee_writes_;
};

}  // namespace shadermend
