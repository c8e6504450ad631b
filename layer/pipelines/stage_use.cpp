#include "pipelines/stage_use.hpp"

#include "engine/pipeline_record.hpp"

namespace shadermend::layer {

Stage stage_from(VkShaderStageFlagBits bit) { return stage_with_bit(bit); }

StageUse use_of(const VkPipelineShaderStageCreateInfo& info) {
  return {.stage = info.stage,
          .entry = info.pName,
          .chain = info.pNext,
          .specialization = info.pSpecializationInfo,
          .varying_subgroups =
              (info.flags & VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT) != 0,
          .full_subgroups =
              (info.flags & VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT) != 0};
}

PipelineState with_robustness(PipelineState state, const void* chain) {
  const auto* info = find_in_chain<VkPipelineRobustnessCreateInfo>(
      chain, VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO);
  if (info == nullptr) return state;
  const auto is_robust = [](VkPipelineRobustnessBufferBehavior behavior) -> std::optional<bool> {
    if (behavior == VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DEVICE_DEFAULT) return std::nullopt;
    return behavior == VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_2;
  };
  state.robust_storage_buffers = is_robust(info->storageBuffers);
  state.robust_uniform_buffers = is_robust(info->uniformBuffers);
  return state;
}

PipelineState state_for(const StageUse& use, const PipelineState& state) {
  PipelineState own = with_robustness(state, use.chain);
  own.stage = stage_from(use.stage);
  own.entry = use.entry != nullptr ? use.entry : "";
  if (own.stage == Stage::Fragment) {
    own.last_stage.reset();
    own.negative_one_to_one = false;
  } else {
    own.sample_shading = false;
    own.coarse_shading = CoarseShading::None;
    own.alpha_to_coverage = false;
  }
  if (own.stage != Stage::Mesh) own.has_task_stage = false;
  return own;
}

}  // namespace shadermend::layer
