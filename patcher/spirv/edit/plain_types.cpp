#include "spirv/edit/plain_types.hpp"

namespace shadermend {
namespace {

bool has_arithmetic(Instruction number) {
  Module& module = number.module();
  const bool is_float = number.op() == spv::OpTypeFloat;
  switch (number.word(2)) {
    case 8: return !is_float && module.has_capability(spv::CapabilityInt8);
    case 16: return module.has_capability(is_float ? spv::CapabilityFloat16 : spv::CapabilityInt16);
    default: return true;
  }
}

}  // namespace

// A type is declared after its parts, so one pass needs no recursion.
PlainTypes::PlainTypes(Module& module) : flags_(module.id_space()) {
  OpcodeFilter types;
  types.add(spv::OpTypeBool, spv::OpTypeStruct);
  module.for_each(Section::Globals, types, [&](Instruction type) {
    Word flags = kPlain;
    switch (type.op()) {
      case spv::OpTypeBool: break;
      case spv::OpTypeInt:
      case spv::OpTypeFloat: flags = has_arithmetic(type) ? kPlain : 0; break;
      case spv::OpTypeVector:
      case spv::OpTypeMatrix: flags = flags_.get(type.word(2)); break;
      case spv::OpTypeArray: flags = flags_.get(type.word(2)) | kHasArray; break;
      case spv::OpTypeStruct:
        for (const Id member : type.args()) {
          const Word part = flags_.get(member);
          flags = (flags & part & kPlain) | ((flags | part) & kHasArray);
        }
        break;
      default: return;
    }
    flags_[type.word(1)] = flags;
  });
}

Value element_count(Builder& b, Type type) {
  Module& module = b.module();
  if (const auto length = type.length()) return module.uint(*length);
  const Value length = type.definition().arg(1);
  if (length.type().width() == 32) return b.to_unsigned(length);
  return b.op(spv::OpUConvert, module.uint_type(), {length});
}

std::vector<Instruction> gather_undefined_values(Module& module) {
  std::vector<Instruction> found;
  if (!module.summary().has(spv::OpUndef)) return found;
  for (const Instruction local : module.find({spv::OpUndef})) {
    module.move_before(module.end_of(Section::Globals), local);
  }
  module.for_each(Section::Globals, {spv::OpUndef},
                  [&](Instruction global) { found.push_back(global); });
  return found;
}

}  // namespace shadermend
