// For patches of arithmetic, which must hold for scalars and vectors of every width.
#pragma once

#include "support/harness.hpp"

namespace shadermend::test {

using Floats = testing::Types<Half, float, double>;
// GLSL.std.450 has no 64-bit trigonometry or pow.
using NarrowFloats = testing::Types<Half, float>;
using UnsignedIntegers = testing::Types<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>;

// A compute() snippet of scalars and one of vectors, both patched.
template <class... Types>
std::array<Shader, 2> patched_variants(std::string_view body, std::string_view list,
                                       const std::string& declarations = {}) {
  return {patched(compute<Types...>(body, {.declarations = declarations}), list),
          patched(compute<Types...>(body, {.declarations = declarations, .components = 3}), list)};
}

// Declares a GLSL function that is one SPIR-V instruction, such as "T remainder(T a, T b)".
inline std::string instruction_as(spv::Op op, const std::string& signature) {
  return "#extension GL_EXT_spirv_intrinsics : enable\nspirv_instruction(id = " +
         std::to_string(op) + ") " + signature + ";\n";
}

// The error of `steps` roundings in a float type.
template <class T>
Tolerance roundings(double steps) {
  return {.relative = std::ldexp(steps, sizeof(T) == 2 ? -10 : sizeof(T) == 4 ? -23 : -52)};
}

template <class T>
T largest() {
  return std::is_same_v<T, Half> ? T(65504) : std::numeric_limits<T>::max();
}

// How many of the instructions `user` take their last operand straight from a `source`.
inline std::size_t count_fed_by(const Shader& shader, spv::Op user, spv::Op source) {
  std::size_t total = 0;
  for (const Words use : instructions(shader, user)) {
    for (const Words definition : instructions(shader, source))
      total += definition[2] == use.back();
  }
  return total;
}

}  // namespace shadermend::test
