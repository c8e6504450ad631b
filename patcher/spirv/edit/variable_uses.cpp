#include "spirv/edit/variable_uses.hpp"

#include <algorithm>

namespace shadermend {

bool touches(const VariableUse& use, const BuiltinPlace& place) {
  if (!(use.variable == place.variable)) return false;
  if (place.member == Module::kNoMember) return true;
  const Word level = block_depth(use.variable);
  return use.depth <= level || use.index(level).constant() == place.member;
}

VariableUses::VariableUses(Module& module, std::initializer_list<spv::StorageClass> classes) {
  constexpr std::size_t kUsualCount = 12;
  SmallVector<Value, kUsualCount> variables;
  for (const spv::StorageClass storage : classes) {
    for (const Instruction variable : module.variables(storage)) {
      variables.push_back(variable.value());
    }
  }
  uses_.reserve(kUsualCount);
  trace_pointers(module, variables, Trace::Everything, [&](const VariableUse& use) {
    // In an unknown instruction, what looks like a pointer's id is more likely a literal.
    if (grammar::layout_of(use.instruction.op()).known) uses_.push_back(use);
  });
  if (module.summary().entry_points < 2) return;
  usage_.emplace(module);
  callers_ = IdMap(module.id_space());
  for (const EntryPoint& entry : entry_points(module)) {
    for (const Id function : usage_->functions(entry.function_id())) ++callers_[function];
  }
}

std::vector<VariableUse> VariableUses::by(const EntryPoint& entry) const {
  if (!usage_) return uses_;
  std::vector<Id> functions = usage_->functions(entry.function_id());
  std::ranges::sort(functions);
  std::vector<VariableUse> found;
  for (const VariableUse& use : uses_) {
    if (std::ranges::binary_search(functions, use.function)) found.push_back(use);
  }
  return found;
}

bool VariableUses::is_shared(const VariableUse& use) const {
  return usage_ && callers_.get(use.function) > 1;
}

bool may_write(const std::vector<VariableUse>& uses, const BuiltinPlace& place) {
  return std::ranges::any_of(
      uses, [&](const VariableUse& use) { return use.may_write() && touches(use, place); });
}

void initialize_to_zero(Value variable) {
  Module& module = variable.module();
  const Instruction definition = variable.definition();
  const Id zero = module.null(variable.type().pointee()).id();
  if (definition.word(3) != spv::StorageClassFunction) module.hoist(zero);
  definition.rewrite(spv::OpVariable,
                     {definition.word(1), variable.id(), definition.word(3), zero});
}

void change_stored(const VariableUse& store, Callback<Value(Builder&, Value)> change) {
  const Instruction instruction = store.instruction;
  Builder b = Builder::before(instruction);
  if (instruction.op() == spv::OpStore) {
    instruction.set_arg(1, change(b, instruction.arg(1)));
    return;
  }
  const Value changed = change(b, b.load(instruction.arg(1)));
  instruction.rewrite(spv::OpStore, {instruction.word(1), changed.id()});
}

Word block_depth(Value variable) {
  return variable.type().pointee().op() == spv::OpTypeArray ? 1 : 0;
}

Type block_type(Value variable) {
  const Type type = variable.type().pointee();
  return type.op() == spv::OpTypeArray ? type.element() : type;
}

}  // namespace shadermend
