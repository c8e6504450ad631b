#include "patches/emulations/interface_use.hpp"

#include <algorithm>

namespace shadermend {
namespace {

class Tracer {
 public:
  Tracer(Module& module, InterfaceUse& use)
      : module_(module), use_(use), index_(module.id_space()) {
    pointers_.reserve(use.variables.size() + 32);
    for (Word number = 0; number < use.variables.size(); ++number) {
      const InterfaceUse::Variable& variable = use.variables[number];
      const spv::Op kind = type_with_parts(variable).op();
      const bool has_parts = kind == spv::OpTypeStruct || kind == spv::OpTypeArray;
      add(variable.variable.id(),
          {number, InterfaceUse::kEveryPart, has_parts ? 1U + variable.per_vertex : 0U});
    }
  }

  // Definitions come before their uses.
  void visit(Instruction instruction) {
    const Words words = instruction.words();
    switch (instruction.op()) {
      case spv::OpFunction:
        function_ = words[2];
        ++functions_;
        break;
      case spv::OpFunctionCall:
        callees_.push_back(words[3]);
        pin_operands(instruction);
        break;
      case spv::OpAccessChain:
      case spv::OpInBoundsAccessChain:
      case spv::OpCopyObject: derive(words); break;
      case spv::OpLoad: touch(words[3], false, words.subspan(4)); break;
      case spv::OpStore: touch(words[1], true, words.subspan(3)); break;
      case spv::OpCopyMemory:
        touch(words[1], true, words.subspan(3));
        touch(words[2], false, words.subspan(3));
        break;
      default: pin_operands(instruction);
    }
  }

  std::size_t uncalled_functions() {
    std::sort(callees_.begin(), callees_.end());
    return functions_ - (std::unique(callees_.begin(), callees_.end()) - callees_.begin());
  }

 private:
  struct Pointer {
    Word variable;
    Word part;
    Word indices_to_part;  // 0 once the part is known, or cannot be.
  };

  void add(Id id, Pointer pointer) {
    pointers_.push_back(pointer);
    index_[id] = static_cast<Word>(pointers_.size());
  }

  void derive(Words words) {
    const Word base = index_.get(words[3]);
    if (base == 0) return;
    Pointer pointer = pointers_[base - 1];
    use_.variables[pointer.variable].is_used = true;
    for (const Id index : words.subspan(4)) {
      if (pointer.indices_to_part == 0) break;
      if (--pointer.indices_to_part != 0) continue;
      const auto part = Value(module_, index).constant();
      const auto parts = type_with_parts(use_.variables[pointer.variable]).length();
      if (part && parts && *part < *parts) pointer.part = static_cast<Word>(*part);
    }
    add(words[2], pointer);
  }

  void touch(Id id, bool writes, Words memory_operands) {
    const Word found = index_.get(id);
    if (found == 0) return;
    const Pointer& pointer = pointers_[found - 1];
    InterfaceUse::Variable& variable = use_.variables[pointer.variable];
    variable.is_used = true;
    variable.is_pinned |=
        !memory_operands.empty() && (memory_operands[0] & spv::MemoryAccessVolatileMask) != 0;
    if (writes == variable.is_output) {
      use_.accesses.push_back({pointer.variable, pointer.part, function_});
    }
  }

  void pin_operands(Instruction instruction) {
    const Words words = instruction.words();
    const spv::Op op = instruction.op();
    // Between these two, SPIR-V has only instructions that take values.
    if (op >= spv::OpVectorExtractDynamic && op <= spv::OpFwidthCoarse && op != spv::OpSelect)
      return;
    const auto is_pointer = [&](Word word) { return index_.get(word) != 0; };
    if (std::none_of(words.begin() + 1, words.end(), is_pointer)) return;
    if (module_.is_debug_info(instruction)) return;
    const auto pin = [&](std::size_t at) {
      if (!is_pointer(words[at])) return;
      InterfaceUse::Variable& variable =
          use_.variables[pointers_[index_.get(words[at]) - 1].variable];
      variable.is_used = variable.is_pinned = true;
    };
    if (grammar::layout_of(op).known) return instruction.for_each_id(pin);
    for (std::size_t at = 1; at < words.size(); ++at) pin(at);
  }

  Module& module_;
  InterfaceUse& use_;
  IdMap index_;  // One more than the position in pointers_.
  std::vector<Pointer> pointers_;
  Id function_ = 0;
  std::size_t functions_ = 0;
  std::vector<Id> callees_;
};

}  // namespace

Type type_with_parts(const InterfaceUse::Variable& variable) {
  const Type type = variable.variable.type().pointee();
  return variable.per_vertex ? type.element() : type;
}

void InterfaceUse::trace(Module& module) {
  accesses.reserve(64);
  Tracer tracer(module, *this);
  for (const Instruction instruction : module.section(Section::Functions))
    tracer.visit(instruction);
  uncalled_functions = tracer.uncalled_functions();
  std::sort(accesses.begin(), accesses.end());
  accesses.erase(std::unique(accesses.begin(), accesses.end()), accesses.end());
}

}  // namespace shadermend
