#pragma once

#include <utility>
#include <vector>

#include "spirv/analysis/entry_points.hpp"
#include "spirv/ir/builder.hpp"

namespace shadermend::patches {

// A loop may count on a discard, in it or before it, to end. So a discarded fragment leaves it
// after this many iterations. Nested loops would multiply those, so there is also a total.
inline constexpr Word kMaxIterations = 4096;
inline constexpr Word kMaxTotalIterations = 4 * kMaxIterations;

// Private variables that tell what became of this invocation, each declared when first needed.
// OpIsHelperInvocationEXT would not do: the helpers at a triangle's edge must run as they did.
class DiscardState {
 public:
  DiscardState(Module& module, std::vector<Instruction> demotions)
      : module_(module), demotions_(std::move(demotions)) {}

  // Lavapipe leaves a loop as soon as only helpers are in it, and what the loop wrote is then zero.
  // So zero must stand for a discarded fragment.
  Value is_alive(Builder& b) {
    if (!alive_) {
      alive_ = declare(module_.boolean(true));
      for (const Instruction demotion : demotions_) {
        Builder::before(demotion).store(alive_, module_.boolean(false));
      }
    }
    return b.load(alive_);
  }

  // Whether any fragment of this quad has not discarded. In a branch that some of them do not take,
  // it is sure only for a live one.
  Value is_quad_alive(Builder& b) {
    module_.add_capability(spv::CapabilityDerivativeControl);
    const Type type = module_.float_type();
    const Value itself = is_alive(b);
    Value alive = b.select(itself, module_.real(type, 1), 0);
    for (const spv::Op across : {spv::OpDPdxFine, spv::OpDPdyFine}) {
      alive = b.add(alive, b.abs(b.op(across, type, {alive})));
    }
    return b.logical_or(itself, b.not_equal(alive, 0));
  }

  // Counts an iteration towards the total. Returns what it adds to its own loop's count.
  Value count_iteration(Builder& b) {
    if (!iterations_) iterations_ = declare(module_.uint(0));
    const Value alive = is_alive(b);
    const Value step = b.select(alive, 0, module_.uint(1));
    const Value total = b.add(b.load(iterations_), step);
    b.store(iterations_, total);
    return b.select(b.compare(spv::OpUGreaterThan, total, kMaxTotalIterations), kMaxIterations,
                    step);
  }

  void end_loops(Builder& b) {
    if (!iterations_) return;
    const Value alive = is_alive(b);
    b.store(iterations_, b.select(alive, module_.uint(0), kMaxTotalIterations));
  }

 private:
  Value declare(Value initial) {
    const Value variable = module_.add_variable(spv::StorageClassPrivate, initial.type(), initial);
    // Another stage can share a function with the fragment shader.
    for (const EntryPoint& entry : entry_points(module_)) entry.add_to_interface(variable);
    return variable;
  }

  Module& module_;
  std::vector<Instruction> demotions_;
  Value alive_;
  Value iterations_;
};

}  // namespace shadermend::patches
