#include "pipelines/stage_use.hpp"

namespace shadermend::layer {

Stage stage_from(VkShaderStageFlagBits bit) {
  switch (bit) {
    case VK_SHADER_STAGE_VERTEX_BIT: return Stage::Vertex;
    case VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT: return Stage::TessControl;
    case VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT: return Stage::TessEvaluation;
    case VK_SHADER_STAGE_GEOMETRY_BIT: return Stage::Geometry;
    case VK_SHADER_STAGE_TASK_BIT_EXT: return Stage::Task;
    case VK_SHADER_STAGE_MESH_BIT_EXT: return Stage::Mesh;
    case VK_SHADER_STAGE_FRAGMENT_BIT: return Stage::Fragment;
    case VK_SHADER_STAGE_COMPUTE_BIT: return Stage::Compute;
    case VK_SHADER_STAGE_RAYGEN_BIT_KHR: return Stage::RayGeneration;
    case VK_SHADER_STAGE_INTERSECTION_BIT_KHR: return Stage::Intersection;
    case VK_SHADER_STAGE_ANY_HIT_BIT_KHR: return Stage::AnyHit;
    case VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR: return Stage::ClosestHit;
    case VK_SHADER_STAGE_MISS_BIT_KHR: return Stage::Miss;
    case VK_SHADER_STAGE_CALLABLE_BIT_KHR: return Stage::Callable;
    default: return Stage::Other;
  }
}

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
