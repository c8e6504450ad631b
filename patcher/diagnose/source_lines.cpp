#include "diagnose/source_lines.hpp"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include <optional>

namespace shadermend::diagnose {
namespace {

std::string string_of(Value string) { return std::string(string.definition().string(2)); }

// Nothing unless the instruction sets or clears the line.
std::optional<SourceLine> line_set_by(Instruction instruction) {
  if (instruction.op() == spv::OpNoLine) return SourceLine();
  if (instruction.op() == spv::OpLine) {
    return SourceLine{string_of(instruction.arg(0)), instruction.word(2)};
  }
  if (instruction.op() != spv::OpExtInst) return std::nullopt;
  const std::string_view set = instruction.module().definition(instruction.word(3)).string(2);
  if (!set.starts_with("NonSemantic.Shader.DebugInfo.")) return std::nullopt;
  if (instruction.word(4) == NonSemanticShaderDebugInfo100DebugNoLine) return SourceLine();
  if (instruction.word(4) != NonSemanticShaderDebugInfo100DebugLine) return std::nullopt;
  return SourceLine{string_of(instruction.arg(0).definition().arg(0)),
                    static_cast<Word>(instruction.arg(1).constant().value_or(0))};
}

}  // namespace

SourceLine source_line_of(Instruction instruction) {
  if (instruction.op() == spv::OpLabel) {
    while (instruction.next() && instruction.op() != spv::OpLoopMerge) {
      instruction = instruction.next();
    }
  }
  // A line ends with its block, but glslang has not always repeated it in the next.
  for (Instruction at = instruction; at && at.op() != spv::OpFunction; at = at.previous()) {
    if (std::optional<SourceLine> line = line_set_by(at)) return *line;
  }
  return {};
}

}  // namespace shadermend::diagnose
