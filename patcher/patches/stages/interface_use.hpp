// Which parts of its inputs a shader reads, and which parts of its outputs it writes.
#pragma once

#include "spirv/edit/shadow.hpp"

namespace shadermend {

struct InterfaceUse {
  static constexpr Word kEveryPart = ~Word{0};

  struct Variable {
    Value variable;
    bool is_output = false;
    // An array with an element for each vertex. Its parts are those of one element.
    bool per_vertex = false;
    bool is_used = false;
    // A copy would not do: it is interpolated, volatile, or reached in a way that is not followed.
    bool is_pinned = false;
  };
  // A read of an input or a write to an output. A part is a struct's member or an array's element.
  struct Access {
    auto operator<=>(const Access&) const = default;

    Word variable;  // In `variables`.
    Word part;
    Id function;
  };

  // Fills in the rest of `variables`, and the other members.
  void trace(Module& module);

  using Variables = SmallVector<Variable>;
  Variables variables;
  SmallVector<TracedUse, 0> uses;    // In the order of the code.
  SmallVector<Access, 32> accesses;  // Sorted.
  // Entry points, and functions that are dead. With just one, it reaches every access.
  std::size_t uncalled_functions = 0;
};

// The variable's type, or that of one vertex.
Type type_with_parts(const InterfaceUse::Variable& variable);

}  // namespace shadermend
