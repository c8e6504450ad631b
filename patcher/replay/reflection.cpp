#include "replay/reflection.hpp"

#include <algorithm>

#include "gpu/device.hpp"

namespace shadermend::replay {
namespace {

// No device has so many, and it bounds the walks over a type.
constexpr Word kMostLocations = 1024;
constexpr unsigned kDeepestExpression = 16;

[[noreturn]] void cannot_evaluate() {
  throw gpu::Unsupported("a size depends on an expression that replay cannot work out");
}

bool passes_between_stages(Word builtin) {
  return builtin == spv::BuiltInPosition || builtin == spv::BuiltInPointSize ||
         builtin == spv::BuiltInClipDistance || builtin == spv::BuiltInCullDistance;
}

// The variable's own, or that of its block's first member.
Instruction interface_decoration(Value variable, spv::Decoration kind) {
  Module& module = variable.module();
  if (const Instruction own = module.decoration(variable.id(), kind)) return own;
  return module.decoration(innermost(variable.type().pointee()).id(), kind, 0);
}

Word evaluated(spv::Op op, Word a, Word b) {
  const auto signed_a = static_cast<std::int64_t>(static_cast<std::int32_t>(a));
  const auto signed_b = static_cast<std::int64_t>(static_cast<std::int32_t>(b));
  switch (op) {
    case spv::OpIAdd: return a + b;
    case spv::OpISub: return a - b;
    case spv::OpIMul: return a * b;
    case spv::OpUDiv: return b == 0 ? 0 : a / b;
    case spv::OpUMod: return b == 0 ? 0 : a % b;
    case spv::OpSDiv: return b == 0 ? 0 : static_cast<Word>(signed_a / signed_b);
    case spv::OpShiftLeftLogical: return a << b % 32;
    case spv::OpShiftRightLogical: return a >> b % 32;
    case spv::OpShiftRightArithmetic: return static_cast<Word>(signed_a >> b % 32);
    case spv::OpBitwiseAnd:
    case spv::OpLogicalAnd: return a & b;
    case spv::OpBitwiseOr:
    case spv::OpLogicalOr: return a | b;
    case spv::OpBitwiseXor: return a ^ b;
    case spv::OpIEqual: return a == b;
    case spv::OpINotEqual: return a != b;
    case spv::OpULessThan: return a < b;
    case spv::OpUGreaterThan: return a > b;
    case spv::OpSLessThan: return signed_a < signed_b;
    case spv::OpSGreaterThan: return signed_a > signed_b;
    default: cannot_evaluate();
  }
}

}  // namespace

Type innermost(Type type) {
  while (type.op() == spv::OpTypeArray || type.op() == spv::OpTypeRuntimeArray) {
    type = Type(type.module(), type.definition().word(2));
  }
  return type;
}

Reflection::Reflection(Shader shader)
    : shader_(std::move(shader)),
      specialized_(with_defaults(shader_.words, shader_.constants)),
      module_(std::make_unique<Module>(specialized_, scan(specialized_))) {
  for (const Instruction entry : module_->section(Section::EntryPoints)) {
    if (stage_of(entry.word(1)) == shader_.stage && entry.string(3) == shader_.entry)
      entry_ = entry;
  }
  if (!entry_) throw gpu::Unsupported("the module lacks the entry point that its pipeline names");
  used_ = Usage(*module_).variables(entry_.word(2));
}

std::vector<Value> Reflection::used(spv::StorageClass storage) const {
  std::vector<Value> variables;
  for (const Id id : used_) {
    const Instruction variable = module_->definition(id);
    if (variable.op() == spv::OpVariable && variable.word(3) == storage) {
      variables.push_back(variable.value());
    }
  }
  return variables;
}

std::vector<Varying> Reflection::varyings(spv::StorageClass storage) const {
  const Stages arrayed = storage == spv::StorageClassInput
                             ? Stages{Stage::TessControl, Stage::TessEvaluation, Stage::Geometry}
                             : Stages{Stage::TessControl, Stage::Mesh};
  std::vector<Id> listed = EntryPoint(entry_).interface();
  listed.erase(std::unique(listed.begin(), listed.end()), listed.end());
  std::vector<Varying> found;
  for (const Id id : listed) {
    const Value variable(*module_, id);
    if (variable.definition().op() != spv::OpVariable || variable.type().storage() != storage)
      continue;
    const auto has = [&](spv::Decoration kind) {
      return static_cast<bool>(interface_decoration(variable, kind));
    };
    const Instruction builtin = interface_decoration(variable, spv::DecorationBuiltIn);
    if (builtin && !passes_between_stages(builtin.words().back())) continue;
    Varying varying{variable, variable.type().pointee(), static_cast<bool>(builtin),
                    has(spv::DecorationPatch), has(spv::DecorationPerPrimitiveEXT)};
    if (((arrayed.has(stage()) && !varying.is_patch) || has(spv::DecorationPerVertexKHR)) &&
        varying.type.op() == spv::OpTypeArray) {
      varying.type = varying.type.element();
    }
    found.push_back(varying);
  }
  return found;
}

void Reflection::for_each_location(spv::StorageClass storage,
                                   Callback<void(Word, Type)> visit) const {
  for (const Varying& varying : varyings(storage)) {
    if (varying.is_builtin) continue;
    const auto first = module_->decoration_value(varying.variable.id(), spv::DecorationLocation);
    walk_locations(varying.type, first.value_or(0), visit);
  }
}

Word Reflection::walk_locations(Type type, Word location, Callback<void(Word, Type)> visit) const {
  if (type.is_float() || type.is_integer()) {
    if (location >= kMostLocations) throw gpu::Unsupported("it uses too many locations");
    visit(location, type);
    return location + (type.width() * type.components() > 128 ? 2 : 1);
  }
  const spv::Op op = type.op();
  if ((op != spv::OpTypeStruct && op != spv::OpTypeArray && op != spv::OpTypeMatrix) ||
      length_of(type) == 0) {
    throw gpu::Unsupported("an input or output has a type that no stage can pass on");
  }
  for (Word index = 0; index < length_of(type); ++index) {
    const auto own = module_->decoration_value(type.id(), spv::DecorationLocation, index);
    location = walk_locations(type.element(index), own.value_or(location), visit);
  }
  return location;
}

Word Reflection::value_of(Id constant, unsigned depth) const {
  const Instruction definition = module_->definition(constant);
  switch (definition.op()) {
    case spv::OpConstant:
    case spv::OpSpecConstant: return definition.word(3);
    case spv::OpConstantTrue:
    case spv::OpSpecConstantTrue: return 1;
    case spv::OpConstantNull:
    case spv::OpConstantFalse:
    case spv::OpSpecConstantFalse: return 0;
    default: break;
  }
  if (definition.op() != spv::OpSpecConstantOp || depth > kDeepestExpression) cannot_evaluate();
  const auto operand = [&](std::size_t at) { return value_of(definition.word(4 + at), depth + 1); };
  const auto op = enumerant<spv::Op>(definition.word(3));
  if (op == spv::OpUConvert || op == spv::OpSConvert) return operand(0);
  if (op == spv::OpSelect) return operand(operand(0) != 0 ? 1 : 2);
  if (op == spv::OpCompositeExtract && definition.size() == 6) {
    const Instruction composite = module_->definition(definition.word(4));
    if (composite.op() == spv::OpSpecConstantOp) cannot_evaluate();
    return value_of(composite.arg(definition.word(5)).id(), depth + 1);
  }
  if (definition.size() != 6) cannot_evaluate();
  return evaluated(op, operand(0), operand(1));
}

Word Reflection::length_of(Type type) const {
  if (type.op() == spv::OpTypeArray) return value_of(type.definition().word(3));
  return type.length().value_or(0);
}

std::uint64_t Reflection::size_of(Type type) const {
  constexpr std::uint64_t kHuge = UINT32_MAX;
  switch (type.op()) {
    case spv::OpTypeInt:
    case spv::OpTypeFloat: return type.definition().word(2) / 8;
    case spv::OpTypeBool: return sizeof(Word);
    case spv::OpTypePointer: return sizeof(std::uint64_t);
    case spv::OpTypeVector:
    case spv::OpTypeMatrix:
    case spv::OpTypeArray: {
      const std::uint64_t element = size_of(type.element());
      const auto stride = module_->decoration_value(type.id(), spv::DecorationArrayStride);
      return std::min(
          kHuge, (std::max<Word>(length_of(type), 1) - 1) * (stride ? *stride : element) + element);
    }
    case spv::OpTypeStruct: break;
    default: return 0;
  }
  std::uint64_t end = 0;
  for (Word member = 0; member < length_of(type); ++member) {
    const auto offset = module_->decoration_value(type.id(), spv::DecorationOffset, member);
    end = std::max(end, (offset ? *offset : end) + size_of(type.element(member)));
  }
  return std::min(kHuge, end);
}

std::array<Word, 3> Reflection::workgroup_size() const {
  // A constant that is the builtin overrides the execution modes. Each has its sizes from word 3
  // on.
  Instruction sizes = mode(spv::ExecutionModeLocalSizeId);
  for (const Instruction each : module_->section(Section::Globals)) {
    if ((each.op() == spv::OpConstantComposite || each.op() == spv::OpSpecConstantComposite) &&
        module_->decoration_value(each.id(), spv::DecorationBuiltIn) == spv::BuiltInWorkgroupSize) {
      sizes = each;
    }
  }
  if (sizes) return {value_of(sizes.word(3)), value_of(sizes.word(4)), value_of(sizes.word(5))};
  sizes = mode(spv::ExecutionModeLocalSize);
  if (!sizes) throw gpu::Unsupported("it has no workgroup size");
  return {sizes.word(3), sizes.word(4), sizes.word(5)};
}

}  // namespace shadermend::replay
