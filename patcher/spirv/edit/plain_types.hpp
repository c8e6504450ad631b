// Types that hold only numbers and booleans.
#pragma once

#include "spirv/ir/builder.hpp"

namespace shadermend {

// Describes the types that the module has when this is made.
class PlainTypes {
 public:
  explicit PlainTypes(Module& module);

  // Whether there can be constants and local variables of it. Not so for pointers, opaque types,
  // run-time arrays, 8- and 16-bit types that the module may only load and store, and whatever
  // holds one of those.
  bool is_plain(Type type) const { return (flags_.get(type.id()) & kPlain) != 0; }
  bool has_array(Type type) const { return (flags_.get(type.id()) & kHasArray) != 0; }

 private:
  static constexpr Word kPlain = 1, kHasArray = 2;
  IdMap flags_;
};

// The components, columns or elements of a type, as an unsigned 32-bit value that is still
// specializable. Not for run-time arrays.
Value element_count(Builder& b, Type type);

// Every OpUndef. Those in functions move among the globals, where each can become a constant.
std::vector<Instruction> gather_undefined_values(Module& module);

}  // namespace shadermend
