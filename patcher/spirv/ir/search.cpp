#include <algorithm>
#include <bitset>

#include "spirv/ir/module.hpp"

namespace shadermend {

Instruction Module::next(Instruction from, const OpcodeFilter& filter) {
  const NodeList::Hits hits = nodes_.search(nodes_.next(from.node_), 0, filter);
  return {this, hits.passing == 0 ? 0 : hits.first + std::countr_zero(hits.passing)};
}

[[gnu::flatten]] Instructions Module::find(std::span<const Enumerant> wanted) {
  OpcodeFilter filter;
  spv::Op latest = spv::OpNop;
  std::bitset<GLSLstd450Count> extended;
  for (const Enumerant enumerant : wanted) {
    if (enumerant.op() == spv::OpNop || !summary_.has(enumerant)) continue;
    if (enumerant.op() != latest) filter.add(latest = enumerant.op());
    if (enumerant.slot() == Enumerant(spv::OpExtInst).slot()) {
      extended.set();
    } else if (enumerant.op() == spv::OpExtInst) {
      extended.set(enumerant.slot() - Enumerant(GLSLstd450Bad).slot());
    }
  }
  Instructions found(workspace());
  if (latest == spv::OpNop) return found;
  for_each(Section::Functions, filter, [&](Instruction instruction) {
    const OpcodeFilter::Key key = nodes_.key(instruction.node_);  // Nearer than its words.
    if (key == spv::OpExtInst) {
      if (!extended[instruction.glsl()]) return;
    } else if (key == OpcodeFilter::kFirstRare || !filter.is_exact()) {
      const spv::Op op = instruction.op();
      if (op == spv::OpNop || std::ranges::find(wanted, op, &Enumerant::op) == wanted.end()) return;
    }
    found.push_back(instruction);
  });
  return found;
}

Instructions Module::find(std::initializer_list<Enumerant> wanted) {
  return find(std::span(wanted));
}

[[gnu::flatten]] Instructions Module::variables() {
  Instructions found(workspace());
  for_each(Section::Globals, {spv::OpVariable}, [&](Instruction each) { found.push_back(each); });
  return found;
}

[[gnu::flatten]] Instructions Module::variables(spv::StorageClass storage) {
  Instructions found(workspace());
  if (!summary_.has(storage)) return found;
  for_each(Section::Globals, {spv::OpVariable}, [&](Instruction variable) {
    if (variable.word(3) != static_cast<Word>(storage)) return;
    found.push_back(variable);
  });
  return found;
}

}  // namespace shadermend
