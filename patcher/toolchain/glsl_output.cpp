#include "toolchain/glsl_output.hpp"

namespace shadermend {
namespace {

bool has_workgroup_size_builtin(Module& module) {
  for (const Instruction global : module.section(Section::Globals)) {
    if (global.op() == spv::OpSpecConstantComposite &&
        module.decoration(global.id(), spv::DecorationBuiltIn)) {
      return true;
    }
  }
  return false;
}

// For SPIR-V 1.6 glslang always writes LocalSizeId, which needs the feature maintenance4.
void avoid_local_size_id(Instruction mode, bool is_linked) {
  Module& module = mode.module();
  std::vector<Word> literal{mode.word(1), spv::ExecutionModeLocalSize};
  std::vector<Word> builtin{module.uint_type(3).id(), 0};
  bool is_specialized = false;
  for (const Id size : mode.words().subspan(3)) {
    literal.push_back(module.definition(size).word(3));
    builtin.push_back(size);
    is_specialized |= module.definition(size).op() == spv::OpSpecConstant;
  }
  if (is_specialized && is_linked) return;
  if (is_specialized && !has_workgroup_size_builtin(module)) {
    builtin[1] = module.fresh_id();
    module.append(Section::Globals, spv::OpSpecConstantComposite, builtin);
    module.decorate(builtin[1], spv::DecorationBuiltIn, {spv::BuiltInWorkgroupSize});
  }
  mode.rewrite(spv::OpExecutionMode, literal);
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
  for (const Instruction mode : module.section(Section::Modes)) {
    if (mode.word(2) == spv::ExecutionModeLocalSizeId) avoid_local_size_id(mode, is_linked);
  }
  if (is_linked) drop_fixed_workgroup_size(module);
}

}  // namespace shadermend
