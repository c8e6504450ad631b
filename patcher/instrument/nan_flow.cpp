#include "instrument/nan_flow.hpp"

#include "instrument/memory_access.hpp"

namespace shadermend {

std::vector<Instruction> parameters_of(Instruction function) {
  std::vector<Instruction> parameters;
  for (Instruction at = function.next();
       at && at.op() != spv::OpLabel && at.op() != spv::OpFunctionEnd; at = at.next()) {
    if (at.op() == spv::OpFunctionParameter) parameters.push_back(at);
  }
  return parameters;
}

NanFlow::NanFlow(Module& module, const TagTypes& types)
    : types_(types),
      outputs_are_shared_(module.summary().stages.has_any({Stage::TessControl, Stage::Mesh})),
      forward_(module.id_space()),
      backward_(module.id_space()),
      marks_(module.id_space()) {
  code_.reserve(module.summary().instructions);
  Id function = 0;
  for (const Instruction instruction : module.section(Section::Functions)) {
    if (instruction.op() == spv::OpFunction) function = instruction.id();
    code_.push_back({instruction});
    add(instruction, function);
  }
  for (const Instruction output : module.variables(spv::StorageClassOutput)) {
    if (is_private(output.value())) sinks_.push_back(output.id());
  }
  for (const Id id : forward_.reached_from(sources_)) ++marks_[id];
  for (const Id id : backward_.reached_from(sinks_)) ++marks_[id];
}

bool NanFlow::is_private(Value root) const {
  const Instruction definition = root.definition();
  if (definition.op() != spv::OpVariable && definition.op() != spv::OpFunctionParameter) {
    return false;
  }
  const Type type = definition.type();
  if (type.op() != spv::OpTypePointer || !types_.can_tag(type.pointee())) return false;
  if (type.storage() != spv::StorageClassOutput) return is_local(type.storage());
  return !outputs_are_shared_ && definition.op() == spv::OpVariable;
}

Value NanFlow::stored_value(Instruction instruction) const {
  switch (instruction.op()) {
    case spv::OpStore: {
      const Value pointer = instruction.arg(0);
      if (is_local(storage_of(pointer)) || is_private(root_of(pointer))) return {};
      return instruction.arg(1);
    }
    case spv::OpImageWrite: return instruction.arg(2);
    case spv::OpAtomicStore:
    case spv::OpAtomicExchange:
    case spv::OpAtomicFAddEXT: return instruction.arg(3);
    default: return {};
  }
}

void NanFlow::link(Value from, Id to) {
  forward_.link(from.id(), to);
  backward_.link(to, from.id());
}

void NanFlow::add_call(Instruction call) {
  const Value callee = call.arg(0);
  if (types_.can_tag(call.type())) link(callee, call.id());
  std::size_t at = 1;
  for (const Instruction parameter : parameters_of(callee.definition())) {
    const Value argument = call.arg(at++);
    if (types_.can_tag(parameter.type())) link(argument, parameter.id());
    if (!is_private(parameter.value())) continue;
    const Value root = root_of(argument);
    if (!is_private(root)) throw Declined("a function is given a pointer that cannot be followed");
    link(root, parameter.id());
    link(parameter.value(), root.id());
  }
}

void NanFlow::add_result(Instruction instruction) {
  const Type type = instruction.type();
  if (!types_.can_tag(type)) return;
  if (instruction.op() == spv::OpLoad) {
    const Value root = root_of(instruction.arg(0));
    if (is_private(root)) return link(root, instruction.id());
  }
  const NanRole role = nan_role(instruction);
  code_.back().role = role;
  if (role.kind == NanRole::None) return;
  // A cooperative matrix is taken apart by the same instructions as an array.
  if (role.kind == NanRole::Moves && !types_.can_tag(instruction.arg(0).type())) return;
  if (role.kind != NanRole::Moves && !types_.can_take_apart(type)) return;
  if (role.fault != Fault::None) sources_.push_back(instruction.id());
  for_each_nan_operand(instruction, role, [&](Value operand) { link(operand, instruction.id()); });
}

void NanFlow::add(Instruction instruction, Id function) {
  if (const Value stored = stored_value(instruction)) return sinks_.push_back(stored.id());
  switch (instruction.op()) {
    case spv::OpStore:
      if (const Value root = root_of(instruction.arg(0)); is_private(root)) {
        link(instruction.arg(1), root.id());
      }
      break;
    case spv::OpCopyMemory: {
      const Value to = root_of(instruction.arg(0));
      const Value from = root_of(instruction.arg(1));
      if (is_private(from) && is_private(to)) link(from, to.id());
      if (is_private(from) && !is_private(to)) sinks_.push_back(from.id());
      break;
    }
    case spv::OpReturnValue: link(instruction.arg(0), function); break;
    case spv::OpFunctionCall: add_call(instruction); break;
    case spv::OpFunction:
    case spv::OpFunctionParameter: break;
    default:
      if (grammar::layout_of(instruction.op()).result_at == 2) add_result(instruction);
  }
}

}  // namespace shadermend
