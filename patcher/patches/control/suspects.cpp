#include "patches/control/suspects.hpp"

#include "patches/control/demotion_hazards.hpp"
#include "spirv/analysis/pointers.hpp"

namespace shadermend::patches {
namespace {

// By id: 1 for a variable that is behind no descriptor, and for a fixed component of one that is a
// vector. Nearly every pointer is one of these, in code that has not been optimised.
IdMap plain_pointers(const ControlFlow& flow, const std::vector<bool>& ignored) {
  Module& module = flow.module();
  IdMap is_plain(module.id_space());
  const auto judge_variable = [&](Instruction variable) {
    is_plain[variable.id()] = !points_into_buffer(variable.value());
  };
  module.for_each(Section::Globals, {spv::OpVariable}, judge_variable);
  module.for_each(Section::Functions, {spv::OpVariable, spv::OpAccessChain}, [&](Instruction made) {
    if (made.op() == spv::OpVariable) return judge_variable(made);
    if (ignored[flow.block_of(made.id())] || is_plain.get(made.word(3)) == 0) return;
    is_plain[made.id()] = is_variable_or_component(made.value());
  });
  return is_plain;
}

struct Suspicion {
  std::uint8_t is_suspect;
  std::uint8_t pointer_at;  // The word of a pointer that clears it by being plain; 0 for none.
};

// By OpcodeFilter::key_of.
constexpr auto kSuspicions = [] {
  std::array<Suspicion, 256> table{};
  for (Word key = 0; key < table.size(); ++key) {
    const auto op = static_cast<spv::Op>(key);
    table[key].is_suspect = !only_forwards(op) && !takes_only_data(op);
  }
  for (const spv::Op op :
       {spv::OpFunctionCall, spv::OpVectorExtractDynamic, spv::OpVectorInsertDynamic, spv::OpUDiv,
        spv::OpUMod, spv::OpSDiv, spv::OpSRem, spv::OpSMod}) {
    table[op].is_suspect = 1;
  }
  table[spv::OpLoad].pointer_at = 3;
  table[spv::OpStore].pointer_at = 1;
  return table;
}();

}  // namespace

// Which instructions are suspect is hard to predict, so each is written, and then perhaps kept.
Suspects::Suspects(const ControlFlow& flow, const std::vector<bool>& ignored)
    : all_(flow.module().workspace()), ends_(flow.module().workspace()) {
  const IdMap is_plain = plain_pointers(flow, ignored);
  ends_.resize(flow.end());
  std::uint32_t count = 0;
  for (BlockIndex index = 1; index < flow.end(); ++index) {
    ends_[index] = count;
    if (ignored[index]) continue;
    const Instruction end = flow[index].terminator;
    for (Instruction at = flow[index].label.next(); at != end; at = at.next()) {
      if (count == all_.size()) all_.resize(count + count / 2 + 32);
      const auto [is_suspect, pointer_at] = kSuspicions[OpcodeFilter::key_of(at.op())];
      const Id pointer = at.words()[pointer_at] & -static_cast<Word>(pointer_at != 0);
      all_[count] = at;
      count += is_suspect - is_plain.get(pointer);
    }
    ends_[index] = count;
  }
}

}  // namespace shadermend::patches
