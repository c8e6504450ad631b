#include "toolchain/decompile_input.hpp"

#include "base/text.hpp"

namespace shadermend {
namespace {

void remove_names(Module& module) {
  for (const Instruction name : module.section(Section::Names)) name.remove();
}

// SPIRV-Cross puts the format of a debugPrintfEXT between quotes as it is.
void escape_strings(Module& module) {
  for (const Instruction string : module.section(Section::Sources)) {
    if (string.op() != spv::OpString) continue;
    std::string text;
    for (const char c : string.string(2).substr(0, 1000)) {
      if (c == '"' || c == '\\' || c == '\n') text += '\\';
      text += c == '\n' ? 'n' : c >= ' ' && c <= '~' ? c : '?';
    }
    std::vector<Word> operands{string.id()};
    append_string(operands, text);
    string.rewrite(spv::OpString, operands);
  }
}

}  // namespace

void prepare_for_glsl(const EntryPoint& entry, bool keep_names) {
  Module& module = entry.module();
  if (!keep_names) remove_names(module);
  escape_strings(module);
  if (entry.stage() == Stage::TessEvaluation && !entry.mode(spv::ExecutionModeQuads) &&
      !entry.mode(spv::ExecutionModeIsolines) && !entry.mode(spv::ExecutionModeTriangles)) {
    entry.add_mode(spv::ExecutionModeTriangles);  // GLSL needs one. A pragma takes it out again.
  }
}

}  // namespace shadermend
