#include "toolchain/glsl_output.hpp"

#include <algorithm>

namespace shadermend {
namespace {

// For SPIR-V 1.6 glslang always writes LocalSizeId, which needs the feature maintenance4.
void use_literal_workgroup_size(Module& module) {
  for (const Instruction mode : module.section(Section::Modes)) {
    if (mode.word(2) != spv::ExecutionModeLocalSizeId) continue;
    std::vector<Word> operands{mode.word(1), spv::ExecutionModeLocalSize};
    for (const Id size : mode.words().subspan(3)) {
      if (const auto number = Value(module, size).constant()) {
        operands.push_back(static_cast<Word>(*number));
      }
    }
    if (operands.size() == 5) mode.rewrite(spv::OpExecutionMode, operands);
  }
}

// The builtin would set the size of every entry point in the module.
void drop_fixed_workgroup_size(Module& module) {
  for (const Instruction global : module.section(Section::Globals)) {
    if (global.op() == spv::OpConstantComposite)
      module.undecorate(global.id(), spv::DecorationBuiltIn);
  }
}

}  // namespace

void finish_glsl_output(Module& module, bool is_linked) {
  use_literal_workgroup_size(module);
  if (is_linked) drop_fixed_workgroup_size(module);
}

}  // namespace shadermend
