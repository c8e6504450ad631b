#include "spirv/variable_uses.hpp"

#include <algorithm>

namespace shadermend {
namespace {

using Kind = VariableUse::Kind;

constexpr std::size_t kUsualCount = 12;

// Blocks come after those that dominate them, so one walk meets each pointer before its uses.
class Tracer {
 public:
  Tracer(Module& module, std::vector<VariableUse>& uses)
      : module_(module), uses_(uses), positions_(module.id_space()) {
    pointers_.reserve(kUsualCount);
    uses_.reserve(kUsualCount);
  }

  void start_at(Value variable) { remember(variable.id(), {.variable = variable}); }

  void walk() {
    for (const Instruction instruction : module_.section(Section::Functions)) {
      switch (instruction.op()) {
        case spv::OpFunction:
          function_ = instruction.id();
          blocks_ = 0;
          break;
        case spv::OpLabel: ++blocks_; break;
        case spv::OpAccessChain:
        case spv::OpInBoundsAccessChain:
        case spv::OpCopyObject: extend(instruction); break;
        case spv::OpLoad: note(Kind::Load, instruction, 3); break;
        case spv::OpStore:
          note(Kind::Store, instruction, 1);
          note(Kind::Other, instruction, 2);
          break;
        case spv::OpCopyMemory:
          note(Kind::Load, instruction, 2);
          note(Kind::Store, instruction, 1);
          break;
        case spv::OpEmitVertex:
        case spv::OpEmitStreamVertex: add(Kind::Emit, instruction, {}); break;
        case spv::OpExtInst:
          if (!module_.is_debug_info(instruction)) note_others(instruction);
          break;
        case spv::OpFunctionCall:
        case spv::OpPtrAccessChain:
        case spv::OpSelect:
        case spv::OpPhi: note_others(instruction); break;
        default: break;
      }
    }
  }

 private:
  void remember(Id id, const VariableUse& pointer) {
    pointers_.push_back(pointer);
    positions_[id] = static_cast<Word>(pointers_.size());
  }

  void add(Kind kind, Instruction instruction, VariableUse use) {
    use.kind = kind;
    use.instruction = instruction;
    use.function = function_;
    use.in_first_block = blocks_ == 1;
    uses_.push_back(use);
  }

  void note(Kind kind, Instruction instruction, std::size_t operand) {
    const Word position = positions_.get(instruction.word(operand));
    if (position != 0) add(kind, instruction, pointers_[position - 1]);
  }

  void note_others(Instruction instruction) {
    const std::size_t first = instruction.size() - instruction.arg_count();
    for (std::size_t at = first; at < instruction.size(); ++at) note(Kind::Other, instruction, at);
  }

  void extend(Instruction chain) {
    const Word position = positions_.get(chain.word(3));
    if (position == 0) return;
    VariableUse pointer = pointers_[position - 1];
    for (const Id index : chain.words().subspan(4)) {
      if (pointer.depth < pointer.path.size()) pointer.path[pointer.depth] = index;
      ++pointer.depth;
    }
    remember(chain.id(), pointer);
    add(Kind::Chain, chain, pointer);
  }

  Module& module_;
  std::vector<VariableUse>& uses_;
  std::vector<VariableUse> pointers_;
  IdMap positions_;  // One more than the position in pointers_.
  Id function_ = 0;
  Word blocks_ = 0;
};

}  // namespace

bool VariableUse::touches(const BuiltinPlace& place) const {
  if (!(variable == place.variable)) return false;
  if (place.member == Module::kNoMember) return true;
  const Word level = block_depth(variable);
  return depth <= level || index(level).constant() == place.member;
}

VariableUses::VariableUses(Module& module, std::initializer_list<spv::StorageClass> classes) {
  Tracer tracer(module, uses_);
  for (const spv::StorageClass storage : classes) {
    for (const Instruction variable : module.variables(storage)) tracer.start_at(variable.value());
  }
  tracer.walk();
  if (module.facts().entry_points < 2) return;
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
      uses, [&](const VariableUse& use) { return use.may_write() && use.touches(place); });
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
