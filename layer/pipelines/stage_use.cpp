#include "pipelines/stage_use.hpp"

#include <bit>

#include "pipelines/workgroup_size.hpp"

namespace shadermend::layer {
namespace {

using RequiredSize = VkPipelineShaderStageRequiredSubgroupSizeCreateInfo;
constexpr auto kRequiredSize =
    VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO;

class SubgroupSizes final : public PipelineState::SubgroupSizes {
 public:
  SubgroupSizes(const Device& device, Words code, const StageUse& use)
      : device_(device), code_(code), use_(use) {}

  std::string_view refusal(Word size) const override {
    const auto& limits = device_.subgroup_limits;
    if (const auto* own = find_in_chain<RequiredSize>(use_.chain, kRequiredSize)) {
      return own->requiredSubgroupSize == size ? ""
                                               : "the application requires another size itself";
    }
    if (!device_.features.has(Feature::SubgroupSizeControl)) {
      return "the device lacks subgroupSizeControl";
    }
    if (!std::has_single_bit(size) || size < limits.minSubgroupSize ||
        size > limits.maxSubgroupSize) {
      return "the device has no subgroups of that size";
    }
    if ((limits.requiredSubgroupSizeStages & use_.stage) == 0) {
      return "the device cannot require a subgroup size in this stage";
    }
    if (use_.varying_subgroups) return "the application asks for a varying subgroup size";
    return kWorkgroupStages.has(stage_from(use_.stage)) ? workgroup_refusal(size) : "";
  }

 private:
  std::string_view workgroup_refusal(Word size) const {
    const auto workgroup =
        workgroup_size(code_, stage_from(use_.stage), use_.entry, use_.specialization);
    if (!workgroup) return "the workgroup's size is computed, so it may not fit that subgroup size";
    const auto [x, y, z] = *workgroup;
    if (std::uint64_t{x} * y * z >
        std::uint64_t{size} * device_.subgroup_limits.maxComputeWorkgroupSubgroups) {
      return "the workgroup would have more subgroups than the device allows";
    }
    if (use_.full_subgroups && x % size != 0) {
      return "the application requires full subgroups, and the workgroup's width is not a multiple";
    }
    return "";
  }

  const Device& device_;
  Words code_;
  const StageUse& use_;
};

}  // namespace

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
  if (own.stage == Stage::Task || own.stage == Stage::Mesh) {
    own.count_unavailable = "the layer supplies the count only to compute shaders";
  }
  return own;
}

ShaderResult mend_for(const Device& device, Words code, const StageUse& use,
                      const PipelineState& state, std::optional<LogMode> log_mode) {
  const SubgroupSizes sizes(device, code, use);
  Context context = device.context(state);
  context.pipeline.subgroup_sizes = &sizes;
  return log_mode ? device.engine().mend(code, context, *log_mode)
                  : device.engine().mend_without_log(code, context);
}

bool require_subgroup_size(Arena& arena, const void*& chain, Word size) {
  if (size == 0 || find_in_chain(chain, kRequiredSize) != nullptr) return false;
  add_to_chain(arena, chain, RequiredSize{kRequiredSize, nullptr, size});
  return true;
}

}  // namespace shadermend::layer
