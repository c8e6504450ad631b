// Questions about types and constants.
#include <array>
#include <cstring>
#include <type_traits>

#include "spirv/ir/module.hpp"

namespace shadermend {
namespace {

[[noreturn, gnu::cold, gnu::noinline]] void reject_type(Type type, const char* expected) {
  throw Malformed("type " + std::to_string(type.id()) + " should be " + expected);
}

// These read operands that no instruction of their opcode lacks.
SHADERMEND_INLINE const Word* scalar_words(Type type) {
  const Word* const words = type.definition().words().data();
  if (opcode_of(words[0]) != spv::OpTypeVector) return words;
  return type.module().definition(words[2]).words().data();
}

SHADERMEND_INLINE Instruction pointer_definition(Type type) {
  const Instruction definition = type.definition();
  if (definition.op() != spv::OpTypePointer) reject_type(type, "a typed pointer");
  return definition;
}

SHADERMEND_INLINE bool read_constant(Instruction value, std::uint64_t& bits) {
  switch (value.op()) {
    case spv::OpConstantTrue: bits = 1; return true;
    case spv::OpConstantFalse: return true;
    case spv::OpConstantNull: {
      const spv::Op kind = value.type().op();
      return kind == spv::OpTypeInt || kind == spv::OpTypeFloat || kind == spv::OpTypeBool;
    }
    case spv::OpConstant: {
      const Word width = value.type().width();
      bits = width == 64 ? value.word(3) | std::uint64_t{value.word(4)} << 32
                         : value.word(3) & (~Word{0} >> (32 - width));
      return true;
    }
    default: return false;
  }
}

// To make one, GCC would store its flag as a byte and load that as a word, which stalls the
// processor. A copy from a table is written whole.
[[gnu::noinline]] std::optional<std::uint64_t> optional_bits(bool is_known, std::uint64_t bits) {
  static constexpr std::array<std::optional<std::uint64_t>, 2> kBlanks{std::nullopt, 0};
  std::optional<std::uint64_t> result;
  static_assert(std::is_trivially_copyable_v<decltype(result)>);
  std::memcpy(static_cast<void*>(&result), &kBlanks[is_known ? 1 : 0], sizeof result);
  if (is_known) *result = bits;
  return result;
}

}  // namespace

Type Type::scalar() const {
  const Instruction type = definition();
  return type.op() == spv::OpTypeVector ? Type(*module_, type.word(2)) : *this;
}

// A third operand names another encoding, such as bfloat16.
bool Type::is_float() const {
  return *scalar_words(*this) == (3U << spv::WordCountShift | spv::OpTypeFloat);
}
bool Type::is_integer() const { return opcode_of(*scalar_words(*this)) == spv::OpTypeInt; }
bool Type::is_signed() const { return is_integer() && scalar_words(*this)[3] != 0; }
bool Type::is_bool() const { return opcode_of(*scalar_words(*this)) == spv::OpTypeBool; }

Word Type::width() const {
  const Word* const words = scalar_words(*this);
  const spv::Op op = opcode_of(words[0]);
  if (op != spv::OpTypeInt && op != spv::OpTypeFloat) reject_type(*this, "numeric");
  const Word width = words[2];
  if (width != 8 && width != 16 && width != 32 && width != 64) {
    reject_type(*this, "8, 16, 32 or 64 bits wide");
  }
  return width;
}

Word Type::components() const {
  const Instruction type = definition();
  if (type.op() != spv::OpTypeVector) return 1;
  const Word count = type.word(3);
  if (count < 2 || count > kMaxComponents) reject_type(*this, "a vector of 2 to 16 components");
  return count;
}

Type Type::with_scalar(Type scalar) const { return module_->vector(scalar, components()); }
Type Type::as_unsigned() const { return with_scalar(module_->integer_type(width(), false)); }
Type Type::as_signed() const { return with_scalar(module_->integer_type(width(), true)); }
Type Type::as_bool() const { return with_scalar(module_->bool_type()); }

Type Type::element(Word index) const {
  const Instruction type = definition();
  switch (type.op()) {
    case spv::OpTypeStruct:
      if (index >= type.arg_count()) reject_type(*this, "a struct with more members");
      return {*module_, type.word(2 + index)};
    case spv::OpTypeVector:
    case spv::OpTypeMatrix:
    case spv::OpTypeArray:
    case spv::OpTypeRuntimeArray: return {*module_, type.word(2)};
    default: reject_type(*this, "a vector, matrix, array or struct");
  }
}

std::optional<Word> Type::length() const {
  const Instruction type = definition();
  switch (type.op()) {
    case spv::OpTypeStruct: return static_cast<Word>(type.arg_count());
    case spv::OpTypeVector: return components();
    case spv::OpTypeMatrix:
      if (type.word(3) < 2 || type.word(3) > 4) reject_type(*this, "a matrix of 2 to 4 columns");
      return type.word(3);
    case spv::OpTypeArray: {
      const auto length = type.arg(1).constant();
      if (!length || *length > ~Word{0}) return std::nullopt;
      return static_cast<Word>(*length);
    }
    default: return std::nullopt;
  }
}

Type Type::pointee() const { return {*module_, pointer_definition(*this).word(3)}; }

spv::StorageClass Type::storage() const {
  return enumerant<spv::StorageClass>(pointer_definition(*this).word(2));
}

[[gnu::flatten]] std::optional<std::uint64_t> Value::constant() const {
  std::uint64_t bits = 0;
  const bool is_known = read_constant(definition(), bits);
  return optional_bits(is_known, bits);
}

std::optional<std::uint64_t> Value::constant(Word component) const {
  const Instruction value = definition();
  if (value.op() == spv::OpConstantComposite) return value.arg(component).constant();
  if (value.op() == spv::OpConstantNull && value.type().is_vector()) return 0;
  return constant();
}

}  // namespace shadermend
