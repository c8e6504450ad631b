#include <algorithm>

#include "spirv/module.hpp"

namespace shadermend {

std::vector<Instruction> Module::find(std::span<const Fact> wanted) {
  std::array<bool, Fact::kSlots> slots{};
  bool any = false;
  for (const Fact fact : wanted) {
    if (fact.op() == spv::OpNop || !facts_.has(fact)) continue;
    slots[Fact(fact.op()).slot()] = any = true;
  }
  std::vector<Instruction> found;
  if (!any) return found;
  for (const Instruction instruction : section(Section::Functions)) {
    const spv::Op op = instruction.op();
    if (!slots[Fact(op).slot()]) continue;
    const Word slot = op == spv::OpExtInst ? Fact(instruction.glsl()).slot() : Fact(op).slot();
    const auto matches = [&](Fact fact) {
      return fact.op() == op && (fact.slot() == slot || fact.slot() == Fact(op).slot());
    };
    if (std::ranges::none_of(wanted, matches)) continue;
    if (found.empty()) found.reserve(32);
    found.push_back(instruction);
  }
  return found;
}

std::vector<Instruction> Module::find(std::initializer_list<Fact> wanted) {
  return find(std::span(wanted));
}

std::vector<Instruction> Module::variables(spv::StorageClass storage) {
  std::vector<Instruction> found;
  if (!facts_.has(storage)) return found;
  for (const Instruction global : section(Section::Globals)) {
    if (global.op() == spv::OpVariable && global.word(3) == static_cast<Word>(storage)) {
      found.push_back(global);
    }
  }
  return found;
}

}  // namespace shadermend
