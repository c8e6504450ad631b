// What an instruction has to do with NaNs.
#pragma once

#include "instrument/fault.hpp"
#include "spirv/ir/builder.hpp"

namespace shadermend {

struct NanRole {
  enum Kind : std::uint8_t {
    None,      // Its result is never a NaN.
    Moves,     // It only moves components about.
    Keeps,     // Its result is a NaN where an operand is.
    MayDrop,   // Like min and max, it may give a number for a NaN.
    Makes,     // It can make a NaN of numbers.
    Receives,  // It can bring one in, from memory or from another invocation.
  };

  Kind kind = None;
  Fault fault = Fault::None;
  // Else any component of an operand can reach any of the result.
  bool by_component = true;
};

// Not for loads from tagged variables, calls or parameters.
NanRole nan_role(Instruction instruction);

// Which arguments of an instruction that moves components are values, and not indices or labels.
struct MovedArguments {
  std::size_t first = 0;
  std::size_t end = 0;
  std::size_t step = 1;
};
MovedArguments moved_arguments(Instruction move);

// The operands whose NaNs can reach the result.
void for_each_nan_operand(Instruction instruction, NanRole role, Callback<void(Value)> visit);

// Whether the operands lie outside the function's domain; nothing for plain arithmetic.
Value is_outside_domain(Builder& b, Instruction instruction, Fault fault);

}  // namespace shadermend
