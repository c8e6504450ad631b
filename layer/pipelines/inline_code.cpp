// A VkShaderModuleCreateInfo in a stage's chain, with no module: how DXVK and vkd3d-proton do it.
#include "caches/module_identifier.hpp"
#include "device/object_names.hpp"
#include "pipelines/rewrite.hpp"
#include "pipelines/shader_module.hpp"
#include "pipelines/stage_use.hpp"

namespace shadermend::layer {

bool Rewrite::inline_stage(StageInfo& info, const VkShaderModuleCreateInfo& module,
                           const PipelineState& state, Changes& changes) {
  const std::optional<Words> code = code_of(device, module.pCode, module.codeSize);
  if (!code) return false;
  const StageUse use = use_of(info);
  const PipelineState own = state_for(use, state);
  const ShaderResult mended = mend_for(device, *code, use, own, log_mode_);
  remember_stage(device, use, own, *code, mended);
  record_chained_name(device, info.pNext, *code);
  if (!use_mended(info, *code, mended, changes)) return false;

  // Behind an unknown structure it has to stay, and the module takes precedence over it.
  if (info.module != VK_NULL_HANDLE) {
    remove_from_chain(arena, info.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
  }
  return true;
}

}  // namespace shadermend::layer
