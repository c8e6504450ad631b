#include <algorithm>

#include "spirv/module.hpp"

namespace shadermend {

std::vector<Instruction> Module::find(std::span<const Fact> wanted) {
  OpcodeFilter filter;
  bool any = false;
  for (const Fact fact : wanted) {
    if (fact.op() == spv::OpNop || !facts_.has(fact)) continue;
    filter.add(fact.op());
    any = true;
  }
  std::vector<Instruction> found;
  if (!any) return found;
  for_each(Section::Functions, filter, [&](Instruction instruction) {
    const spv::Op op = instruction.op();
    if (op == spv::OpExtInst || op >= OpcodeFilter::kFirstRare) {
      const Word slot = op == spv::OpExtInst ? Fact(instruction.glsl()).slot() : Fact(op).slot();
      const auto matches = [&](Fact fact) {
        return fact.op() == op && (fact.slot() == slot || fact.slot() == Fact(op).slot());
      };
      if (std::ranges::none_of(wanted, matches)) return;
    }
    if (found.empty()) found.reserve(32);
    found.push_back(instruction);
  });
  return found;
}

std::vector<Instruction> Module::find(std::initializer_list<Fact> wanted) {
  return find(std::span(wanted));
}

std::vector<Instruction> Module::variables(spv::StorageClass storage) {
  std::vector<Instruction> found;
  if (!facts_.has(storage)) return found;
  static constexpr OpcodeFilter kVariables{spv::OpVariable};
  for_each(Section::Globals, kVariables, [&](Instruction variable) {
    if (variable.word(3) != static_cast<Word>(storage)) return;
    if (found.empty()) found.reserve(16);
    found.push_back(variable);
  });
  return found;
}

}  // namespace shadermend
