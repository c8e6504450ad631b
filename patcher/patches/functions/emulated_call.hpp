// Fits a library's function to one use of the builtin that it stands in for.
#pragma once

#include "patches/functions/function_library.hpp"

namespace shadermend {

// One use of a builtin, with its operands in GLSL's order.
struct BuiltinUse {
  // Nothing if the instruction is not that builtin.
  static std::optional<BuiltinUse> of(Instruction instruction, const GlslBuiltin& builtin);

  std::vector<Value> inputs;
  std::vector<Type> results;  // What it returns, if anything; then each `out` parameter.
  Value out_pointer;          // Where the instruction itself stores the second result.
};

// A better fit is greater. Signedness may differ, since in SPIR-V it belongs to the opcode.
enum class Fit : std::uint8_t { None, ScalarsCast, Scalars, Cast, Exact };
Fit fit_of(const Library::Function& function, const GlslBuiltin& builtin, const BuiltinUse& use);

// A function that takes `use`'s inputs and returns its one result, or `pair`, a struct of its two.
// It is `linked` itself where that will do.
Id adapt(Module& module, FunctionLibrary::Overload overload, Id linked, const BuiltinUse& use,
         Type pair);

}  // namespace shadermend
