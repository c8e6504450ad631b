// Instructions that compute a value and change nothing, in a form that can be compared.
#pragma once

#include "spirv/ir/module.hpp"

namespace shadermend {

// A core opcode, or an instruction of GLSL.std.450 after those.
using OperationKey = std::uint16_t;
inline constexpr std::size_t kOperationKeys = grammar::kCoreOpcodes + GLSLstd450Count;
constexpr OperationKey operation_key(spv::Op op) { return static_cast<OperationKey>(op); }
constexpr OperationKey operation_key(GLSLstd450 instruction) {
  return static_cast<OperationKey>(grammar::kCoreOpcodes + instruction);
}
// 0 if the instruction is no computation. A vector times a scalar counts as OpFMul.
OperationKey operation_key(Instruction instruction);
Enumerant enumerant_of_operation(OperationKey key);

// What a result depends on. Each includes those before it.
enum class Dependence : std::uint8_t {
  None,  // Not a computation.
  Operands,
  Invocations,  // Those that run it together.
  Memory,
};

struct OperationTraits {
  Dependence dependence = Dependence::None;
  // Each component of the result comes from that component of the operands, or from a scalar one.
  bool by_component = false;
  bool takes_image = false;  // As its first operand.
  bool takes_derivatives = false;
};
OperationTraits operation_traits(OperationKey key);

struct Computation {
  // With a key of 0 if the instruction is none.
  static Computation of(Instruction instruction);
  // 0 past the last.
  Id operand(std::size_t at) const { return at < count ? arguments[at + (at >= literal_at)] : 0; }

  OperationKey key = 0;
  bool by_component = false;
  std::uint8_t count = 0;
  std::uint8_t literal_at = 0;
  Word literal = 0;                 // A group operation, or the mask of an image's operands.
  const Word* arguments = nullptr;  // The operands, with any literal among them.
};

// Of their mask, among the arguments of an instruction that samples or reads an image.
std::size_t position_of_image_operands(spv::Op op);
// How many components of its coordinate an operation on an image reads; compilers may pass more.
// 0 if it takes no coordinate.
Word coordinate_size(OperationKey key, Word dimensions, bool arrayed);

// An image, a sampler or both, apart from the copies and the OpSampledImage that bring it to a use.
struct ImageSource {
  static ImageSource of(Value value);

  Value value;
  Value sampler;  // Null unless OpSampledImage combines it with `value`,
  Type combined;  // into this type.
  bool non_uniform = false;
};

}  // namespace shadermend
