// Graphics pipelines, whole or as libraries, with vertex or mesh stages.
#include "commands/table.hpp"
#include "pipelines/graphics_state.hpp"
#include "pipelines/pipeline_batch.hpp"
#include "pipelines/stage_use.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {
namespace {

using GraphicsInfo = VkGraphicsPipelineCreateInfo;

// 0 without sample shading.
float min_sample_shading(const GraphicsInfo& info) {
  const VkPipelineMultisampleStateCreateInfo* multisample = info.pMultisampleState;
  return multisample && multisample->sampleShadingEnable ? multisample->minSampleShading : 0;
}

// Sets `state` as it is in `draw_state`. Returns whether that matters.
bool read_sample_shading(const GraphicsInfo& info, DrawState draw_state, PipelineState& state) {
  const float fraction = min_sample_shading(info);
  if (!is_dynamic(info, VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT)) {
    state.sample_shading =
        fraction > 0 && shades_samples(fraction, info.pMultisampleState->rasterizationSamples);
    return false;
  }
  // Code for sample shading is right for a single sample too.
  const bool always = shades_samples(fraction, VK_SAMPLE_COUNT_2_BIT);
  const bool varies = !always && shades_samples(fraction, VK_SAMPLE_COUNT_64_BIT);
  state.sample_shading = always || (varies && (draw_state & kSampleShading) != 0);
  return varies;
}

// A library without the output state may leave it to another.
bool may_have_alpha_to_coverage(const GraphicsInfo& info) {
  return info.pMultisampleState == nullptr || info.pMultisampleState->alphaToCoverageEnable ||
         is_dynamic(info, VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT);
}

template <class T>
const T* viewport_extension(const GraphicsInfo& info, VkStructureType type) {
  return info.pViewportState ? find_in_chain<T>(info.pViewportState->pNext, type) : nullptr;
}

// Likewise.
bool read_depth_range(const GraphicsInfo& info, DrawState draw_state, PipelineState& state) {
  if (is_dynamic(info, VK_DYNAMIC_STATE_DEPTH_CLIP_NEGATIVE_ONE_TO_ONE_EXT)) {
    state.negative_one_to_one = (draw_state & kNegativeOneToOne) != 0;
    return true;
  }
  const auto* control = viewport_extension<VkPipelineViewportDepthClipControlCreateInfoEXT>(
      info, VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_DEPTH_CLIP_CONTROL_CREATE_INFO_EXT);
  state.negative_one_to_one = control != nullptr && control->negativeOneToOne;
  return false;
}

bool takes_other_rates(const VkFragmentShadingRateCombinerOpKHR (&combiners)[2]) {
  return combiners[0] != VK_FRAGMENT_SHADING_RATE_COMBINER_OP_KEEP_KHR ||
         combiners[1] != VK_FRAGMENT_SHADING_RATE_COMBINER_OP_KEEP_KHR;
}

bool has_coarse_rate(const GraphicsInfo& info) {
  if (is_dynamic(info, VK_DYNAMIC_STATE_FRAGMENT_SHADING_RATE_KHR)) return true;
  if (const auto* rate = find_in_chain<VkPipelineFragmentShadingRateStateCreateInfoKHR>(
          info.pNext, VK_STRUCTURE_TYPE_PIPELINE_FRAGMENT_SHADING_RATE_STATE_CREATE_INFO_KHR)) {
    return rate->fragmentSize.width > 1 || rate->fragmentSize.height > 1 ||
           takes_other_rates(rate->combinerOps);
  }
  const auto* rate = find_in_chain<VkPipelineFragmentShadingRateEnumStateCreateInfoNV>(
      info.pNext, VK_STRUCTURE_TYPE_PIPELINE_FRAGMENT_SHADING_RATE_ENUM_STATE_CREATE_INFO_NV);
  return rate != nullptr &&
         (takes_other_rates(rate->combinerOps) ||
          (rate->shadingRate != VK_FRAGMENT_SHADING_RATE_1_INVOCATION_PER_PIXEL_NV &&
           rate->shadingRate <= VK_FRAGMENT_SHADING_RATE_1_INVOCATION_PER_4X4_PIXELS_NV));
}

bool has_shading_rate_image(const GraphicsInfo& info) {
  const auto* image = viewport_extension<VkPipelineViewportShadingRateImageStateCreateInfoNV>(
      info, VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_SHADING_RATE_IMAGE_STATE_CREATE_INFO_NV);
  return is_dynamic(info, VK_DYNAMIC_STATE_SHADING_RATE_IMAGE_ENABLE_NV) ||
         (image != nullptr && image->shadingRateImageEnable);
}

// Where the state that decides it is elsewhere, as in a render pass, the shader finds out itself.
bool may_shade_coarsely(const Device& device, const GraphicsInfo& info) {
  switch (device.coarse_shading) {
    case CoarseShading::None: break;
    case CoarseShading::ShadingRate: return has_coarse_rate(info);
    case CoarseShading::DensityMap:
      return info.renderPass != VK_NULL_HANDLE ||
             (pipeline_flags(info) &
              VK_PIPELINE_CREATE_RENDERING_FRAGMENT_DENSITY_MAP_ATTACHMENT_BIT_EXT) != 0;
    case CoarseShading::ShadingRateImage:
      return !own_subsets(info).pre_rasterization || has_shading_rate_image(info);
  }
  return false;
}

std::optional<Stage> last_stage_of(const VkPipelineShaderStageCreateInfo* stages,
                                   std::uint32_t count) {
  Stages present;
  for (const auto& each : array_of(stages, count)) present.add(stage_from(each.stage));
  return last_position_stage(present);
}

bool lists_stage(const GraphicsInfo& info, VkShaderStageFlagBits stage) {
  return std::ranges::any_of(array_of(info.pStages, info.stageCount),
                             [&](const auto& each) { return each.stage == stage; });
}

// Whatever its shaders are.
bool may_need_variants(const Device& device, const GraphicsInfo& info) {
  if (discards(device, info)) return false;
  const Subsets subsets = own_subsets(info);
  PipelineState unused;
  DrawState conditions = 0;
  if (subsets.pre_rasterization && read_depth_range(info, 0, unused))
    conditions |= kNegativeOneToOne;
  if (subsets.fragment_shader && read_sample_shading(info, 0, unused)) conditions |= kSampleShading;
  return (conditions & device.variants->varying) != 0;
}

VkResult create_graphics(Device& device, PFN_vkCreateGraphicsPipelines next, VkDevice handle,
                         VkPipelineCache cache, std::uint32_t count, const GraphicsInfo* infos,
                         const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
  for (const GraphicsInfo& info : array_of(infos, device.variants ? count : 0)) {
    if (has_binaries(info.pNext) && may_need_variants(device, info)) {
      warn_of_wrong_variant(device, "when its pipeline comes from a binary");
    }
  }
  return create_pipelines(device, next, handle, cache, count, infos, allocator, pipelines);
}

}  // namespace

Changes Rewrite::shaders(GraphicsInfo& info) {
  Changes changes;
  if (device.feed) plan_fitting(info);
  graphics_stages(info, changes);

  using Linked = VkPipelineLibraryCreateInfoKHR;
  constexpr auto kLinked = VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR;
  const auto* linked = find_in_chain<Linked>(info.pNext, kLinked);
  const VkPipeline* others = linked != nullptr ? libraries(*linked, changes) : nullptr;
  if (others == nullptr) return changes;
  void* copy = edit_in_chain(arena, info.pNext, kLinked);
  if (copy == nullptr && changes.needs_fitting)
    copy = edit_past_unknown(arena, info.pNext, kLinked);
  if (copy != nullptr) {
    static_cast<Linked*>(copy)->pLibraries = others;
    changes.edited = true;
  } else if (changes.needs_fitting) {
    changes.cannot_link = true;
  } else if (version_ == CodeVersion::Original) {
    device.log().warn(
        "a pipeline's libraries follow a structure that the layer does not know, so they stay "
        "patched");
  } else {
    warn_of_wrong_variant(
        device, "when its pipeline's libraries follow a structure that the layer does not know");
  }
  return changes;
}

void Rewrite::graphics_stages(GraphicsInfo& info, Changes& changes) {
  const Subsets subsets = own_subsets(info);
  changes.shares_layout =
      is_library(info) && (subsets.pre_rasterization || subsets.fragment_shader);
  if (has_binaries_) return;
  const bool rasterizes = !discards(device, info);
  if (!subsets.pre_rasterization && !(subsets.fragment_shader && rasterizes)) return;

  PipelineState state = with_robustness({}, info.pNext);
  bool depth_range_varies = false;
  bool sample_shading_varies = false;
  if (subsets.pre_rasterization) {
    state.last_stage = last_stage_of(info.pStages, info.stageCount);
    state.has_task_stage = lists_stage(info, VK_SHADER_STAGE_TASK_BIT_EXT);
    depth_range_varies = rasterizes && read_depth_range(info, draw_state_, state);
  }
  if (subsets.fragment_shader && rasterizes && lists_stage(info, VK_SHADER_STAGE_FRAGMENT_BIT)) {
    sample_shading_varies = read_sample_shading(info, draw_state_, state);
    state.alpha_to_coverage = may_have_alpha_to_coverage(info);
    if (may_shade_coarsely(device, info)) state.coarse_shading = device.coarse_shading;
  }
  if (state.has_task_stage && relays_mesh_counts(device)) {
    task_and_mesh_stages(info.pStages, info.stageCount, state, changes);
  } else {
    stages(info.pStages, info.stageCount, state, changes);
  }
  shader_groups(info, state, changes);

  if (depth_range_varies && changes.depends_on.has(PipelinePart::DepthRange)) {
    changes.on_draws.add({kNegativeOneToOne});
  }
  if (sample_shading_varies && changes.depends_on.has(PipelinePart::SampleShading)) {
    changes.on_draws.add({kSampleShading, min_sample_shading(info)});
  }
}

// Each group of VK_NV_device_generated_commands has its own stages, under the pipeline's state.
void Rewrite::shader_groups(GraphicsInfo& info, const PipelineState& state, Changes& changes) {
  using Groups = VkGraphicsPipelineShaderGroupsCreateInfoNV;
  constexpr auto kGroups = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_SHADER_GROUPS_CREATE_INFO_NV;
  const auto* groups = find_in_chain<Groups>(info.pNext, kGroups);
  if (groups == nullptr || groups->groupCount == 0) return;
  auto* edited = static_cast<Groups*>(edit_in_chain(arena, info.pNext, kGroups));
  if (edited == nullptr) {
    return device.log().warn(
        "NV shader groups follow a structure that the layer does not know, so their inline code is "
        "not patched");
  }
  VkGraphicsShaderGroupCreateInfoNV* copies = arena.copy_array(groups->pGroups, groups->groupCount);
  edited->pGroups = copies;
  PipelineState own = state;
  for (VkGraphicsShaderGroupCreateInfoNV& group : array_of(copies, groups->groupCount)) {
    own.last_stage = last_stage_of(group.pStages, group.stageCount);
    stages(group.pStages, group.stageCount, own, changes);
  }
}

extern const DeviceHooks graphics_pipeline_hooks{
    SHADERMEND_HOOK(vkCreateGraphicsPipelines, create_graphics),
};

}  // namespace shadermend::layer
