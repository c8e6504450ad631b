// Private stand-ins for Input and Output variables.
#pragma once

#include <vector>

#include "spirv/analysis/entry_points.hpp"
#include "spirv/analysis/pointer_trace.hpp"
#include "spirv/ir/builder.hpp"

namespace shadermend {

struct Shadow {
  // Private. It has the variable's old id, so all the existing code uses it. Where the variable is
  // a block, its type is a copy without decorations.
  Value copy;
  // Takes over the decorations and the place in each interface. Null if it was hidden.
  Value real;
};

using Shadows = SmallVector<Shadow>;

enum class Original : std::uint8_t { Keep, Hide };

// Makes shadows, in one pass over the code. The caller writes the copies between the two, in every
// entry point that lists `real`. InterpolateAt* goes on reading the real input. Throws Declined if
// a pointer into a variable goes where it cannot be followed.
Shadows make_shadows(Module& module, std::span<const Value> variables, Original original);

// The same without the pass, for a caller that has just made one with Trace::Everything.
struct TracedUse {
  VariableUse::Kind kind;
  Word number;
  Instruction instruction;
};
Shadows make_shadows(Module& module, std::span<const Value> variables, Original original,
                     std::span<const TracedUse> uses);

// Copies between pointers whose types have the same shape.
void copy_variable(Builder& b, Value to, Value from);

}  // namespace shadermend
