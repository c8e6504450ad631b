// What a module declares, read straight from its words.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "spirv/binary/stage.hpp"
#include "spirv/binary/words.hpp"

namespace shadermend {

struct EntryPointName {
  Stage stage = Stage::Other;
  std::string_view name;

  auto operator<=>(const EntryPointName&) const = default;
};

inline std::vector<std::string> stage_names(Stages stages) {
  std::vector<std::string> names;
  for (std::size_t at = 0; at < kStageNames.size(); ++at) {
    if (stages.has(static_cast<Stage>(at))) names.emplace_back(kStageNames[at]);
  }
  return names;
}

template <class Visit>
void for_each_entry_point(Words module, Visit visit) {
  for_each_instruction(module, [&](Words instruction) {
    if (opcode_of(instruction[0]) != spv::OpEntryPoint || instruction.size() < 4) return;
    visit(EntryPointName{stage_of(instruction[1]), literal_string(instruction.subspan(3))});
  });
}

// None if the words are not SPIR-V.
inline Stages stages_of(Words words) {
  Stages stages;
  if (words.empty() || words[0] != spv::MagicNumber) return stages;
  for_each_entry_point(words, [&](const EntryPointName& entry) { stages.add(entry.stage); });
  return stages;
}

// The builtin that an instruction gives to a variable or a member, if it gives one.
inline std::optional<Word> builtin_declared_by(Words instruction) {
  const spv::Op op = opcode_of(instruction[0]);
  if (op != spv::OpDecorate && op != spv::OpMemberDecorate) return std::nullopt;
  const std::size_t at = op == spv::OpDecorate ? 2 : 3;
  if (instruction.size() < at + 2 || instruction[at] != spv::DecorationBuiltIn) return std::nullopt;
  return instruction[at + 1];
}

}  // namespace shadermend
