// GLSL's builtin functions, and the one instruction that each overload compiles to.
#pragma once

#include <span>
#include <string_view>

#include "spirv/link/library.hpp"

namespace shadermend {

struct GlslBuiltin {
  enum Trait : std::uint8_t {
    // Each component of the result depends on that component of the arguments alone.
    kByComponent = 1,
    // On scalars, the same instruction is an operator.
    kVectorsOnly = 2,
    kArgumentsReversed = 4,
    kResultsReversed = 8,
    // The instruction takes a pointer for the `out` parameter, and returns no struct.
    kWritesThroughPointer = 16,
  };
  static constexpr Word kNoOperation = ~Word{0};

  // Whether the function's result and parameters are those of this overload.
  bool accepts(const Library::Function& function) const;
  bool is_compiled_to(Instruction instruction) const;
  bool has(Trait trait) const { return (traits & trait) != 0; }
  std::size_t inputs() const { return std::min(signature.find('>'), signature.size()) - 2; }
  // The instruction's arguments that come before the function's: a scope and a group operation.
  std::size_t hidden_arguments() const;

  std::string_view name;
  // "result:inputs>outputs", a letter for each type: see fits() in the .cpp file.
  std::string_view signature;
  spv::Op op;
  // OpExtInst's instruction, or a subgroup instruction's group operation.
  Word operation = kNoOperation;
  unsigned traits = 0;
};

std::span<const GlslBuiltin> glsl_builtins();
// Why a builtin that is not among those cannot be replaced. Empty for any other name.
std::string_view why_irreplaceable(std::string_view name);

}  // namespace shadermend
