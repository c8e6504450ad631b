#include <algorithm>
#include <bitset>

#include "spirv/module.hpp"

namespace shadermend {

Instruction Module::next(Instruction from, const OpcodeFilter& filter) {
  const NodeList::Hits hits = nodes_.search(nodes_.next(from.node_), 0, filter);
  return {this, hits.passing == 0 ? 0 : hits.first + std::countr_zero(hits.passing)};
}

std::vector<Instruction> Module::find(std::span<const Fact> wanted) {
  OpcodeFilter filter;
  spv::Op latest = spv::OpNop;
  std::bitset<GLSLstd450Count> extended;
  for (const Fact fact : wanted) {
    if (fact.op() == spv::OpNop || !facts_.has(fact)) continue;
    if (fact.op() != latest) filter.add(latest = fact.op());
    if (fact.slot() == Fact(spv::OpExtInst).slot()) {
      extended.set();
    } else if (fact.op() == spv::OpExtInst) {
      extended.set(fact.slot() - Fact(GLSLstd450Bad).slot());
    }
  }
  std::vector<Instruction> found;
  if (latest == spv::OpNop) return found;
  for_each(Section::Functions, filter, [&](Instruction instruction) {
    const spv::Op op = instruction.op();
    if (op == spv::OpExtInst) {
      if (!extended[instruction.glsl()]) return;
    } else if (op >= OpcodeFilter::kFirstRare || !filter.is_exact()) {
      if (op == spv::OpNop || std::ranges::find(wanted, op, &Fact::op) == wanted.end()) return;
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
  for_each(Section::Globals, {spv::OpVariable}, [&](Instruction variable) {
    if (variable.word(3) != static_cast<Word>(storage)) return;
    if (found.empty()) found.reserve(16);
    found.push_back(variable);
  });
  return found;
}

}  // namespace shadermend
