#include "spirv/analysis/flat_types.hpp"

namespace shadermend {

FlatTypes::FlatTypes(Module& module) : module_(module), types_(module.id_space()) {
  OpcodeFilter declarations;
  declarations.add(spv::OpTypeBool, spv::OpTypeStruct);
  module.for_each(Section::Globals, declarations, [&](Instruction declaration) {
    const FlatType flat = flatten(declaration);
    types_[declaration.id()] = std::bit_cast<Word>(flat);
  });
}

FlatType FlatTypes::flatten(Instruction declaration) const {
  using Kind = FlatType::Kind;
  const Type type(module_, declaration.id());
  FlatType flat;
  std::uint64_t size = 0;
  switch (declaration.op()) {
    case spv::OpTypeBool: return {Kind::Bool, 1, 1, 1};
    case spv::OpTypeInt:
    case spv::OpTypeFloat:
      if (!type.is_integer() && !type.is_float()) return {};
      return {type.is_float() ? Kind::Float : Kind::Integer,
              static_cast<std::uint8_t>(declaration.word(2)), 1, 1};
    case spv::OpTypeVector:
    case spv::OpTypeMatrix:
      flat = of(declaration.word(2));
      size = std::uint64_t{flat.size} * declaration.word(3);
      if (flat.columns != 1 || size > kMaxComponents) return {};
      if (declaration.op() == spv::OpTypeMatrix) {
        flat.columns = static_cast<std::uint8_t>(declaration.word(3));
      }
      break;
    case spv::OpTypeArray:
      size = std::uint64_t{of(declaration.word(2)).size} * type.length().value_or(0);
      break;
    case spv::OpTypeStruct:
      for (const Id member : declaration.args()) {
        if (of(member).size == 0) return {};
        size += of(member).size;
      }
      break;
    default: break;
  }
  if (size == 0 || size > FlatType::kMaxSize) return {};
  flat.size = static_cast<std::uint8_t>(size);
  return flat;
}

std::optional<Word> FlatTypes::enter(Id& type, std::uint64_t index) const {
  const Word size = of(type).size;
  if (index >= size) return std::nullopt;
  const Instruction declaration = module_.definition(type);
  Word offset = 0;
  switch (declaration.op()) {
    case spv::OpTypeStruct:
      if (index >= declaration.arg_count()) return std::nullopt;
      for (const Id member : declaration.args().first(index)) offset += of(member).size;
      type = declaration.word(2 + index);
      return offset;
    case spv::OpTypeVector:
    case spv::OpTypeMatrix:
    case spv::OpTypeArray:
      type = declaration.word(2);
      offset = static_cast<Word>(index) * of(type).size;
      return offset < size ? std::optional(offset) : std::nullopt;
    default: return std::nullopt;
  }
}

}  // namespace shadermend
