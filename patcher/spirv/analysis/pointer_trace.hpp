// Follows pointers from global variables to the code that uses them.
#pragma once

#include <array>

#include "spirv/ir/module.hpp"

namespace shadermend {

struct VariableUse {
  enum class Kind : std::uint8_t {
    Chain,  // Makes a pointer further in.
    Load,
    Store,
    Other,  // The pointer goes where it cannot be followed; it may be written.
    Emit,   // A geometry shader's emit. It has no variable.
  };

  // Enough for a vertex, a member and a component.
  using Path = std::array<Id, 3>;

  bool may_write() const { return kind == Kind::Store || kind == Kind::Other; }
  Value index(Word level) const { return {instruction.module(), path.at(level)}; }

  Kind kind = Kind::Other;
  Instruction instruction;
  Value variable;
  Word number = 0;  // The variable's position among those traced.
  Path path{};      // The first indices from the variable to the pointer.
  Word depth = 0;   // The number of all those indices.
  Id function = 0;
};

enum class Trace : std::uint8_t {
  Everything,
  // Much quicker. It gives chains, and the other uses that valid code can make of a pointer to an
  // input or output, but no loads, stores or emits.
  PointersOnly,
};

// In the order of the code, without debug information. `visit` may edit the instruction, and add
// code before it.
void trace_pointers(Module& module, std::span<const Value> variables, Trace trace,
                    Callback<void(const VariableUse&)> visit);

}  // namespace shadermend
