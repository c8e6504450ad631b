// Graphics pipelines, whole or as libraries, with vertex or mesh stages.
#include "commands/table.hpp"
#include "pipelines/pipeline_batch.hpp"
#include "pipelines/stage_use.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {
namespace {

using Info = VkGraphicsPipelineCreateInfo;

bool has_sample_shading(const Info& info) {
  const VkPipelineMultisampleStateCreateInfo* multisample = info.pMultisampleState;
  if (multisample == nullptr || !multisample->sampleShadingEnable) return false;
  // A count that comes only with the draw is taken to be the usual one. Code patched for sample
  // shading turns it on itself, so it stays consistent at any other count.
  const VkSampleCountFlagBits samples = is_dynamic(info, VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT)
                                            ? VK_SAMPLE_COUNT_4_BIT
                                            : multisample->rasterizationSamples;
  return multisample->minSampleShading * static_cast<float>(samples) > 1;
}

template <class T>
const T* viewport_extension(const Info& info, VkStructureType type) {
  return info.pViewportState ? find_in_chain<T>(info.pViewportState->pNext, type) : nullptr;
}

bool has_negative_one_to_one(const Info& info) {
  const auto* control = viewport_extension<VkPipelineViewportDepthClipControlCreateInfoEXT>(
      info, VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_DEPTH_CLIP_CONTROL_CREATE_INFO_EXT);
  return !is_dynamic(info, VK_DYNAMIC_STATE_DEPTH_CLIP_NEGATIVE_ONE_TO_ONE_EXT) &&
         control != nullptr && control->negativeOneToOne;
}

bool takes_other_rates(const VkFragmentShadingRateCombinerOpKHR (&combiners)[2]) {
  return combiners[0] != VK_FRAGMENT_SHADING_RATE_COMBINER_OP_KEEP_KHR ||
         combiners[1] != VK_FRAGMENT_SHADING_RATE_COMBINER_OP_KEEP_KHR;
}

bool has_coarse_rate(const Info& info) {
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

bool has_shading_rate_image(const Info& info) {
  const auto* image = viewport_extension<VkPipelineViewportShadingRateImageStateCreateInfoNV>(
      info, VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_SHADING_RATE_IMAGE_STATE_CREATE_INFO_NV);
  return is_dynamic(info, VK_DYNAMIC_STATE_SHADING_RATE_IMAGE_ENABLE_NV) ||
         (image != nullptr && image->shadingRateImageEnable);
}

// The layer does not follow render passes, so any of them may have one.
bool may_have_density_map(const Device& device, const Info& info) {
  return device.has_density_maps &&
         (info.renderPass != VK_NULL_HANDLE ||
          (pipeline_flags(info) &
           VK_PIPELINE_CREATE_RENDERING_FRAGMENT_DENSITY_MAP_ATTACHMENT_BIT_EXT) != 0);
}

void warn_of_shader_groups(Device& device, const Info& info) {
  const auto* groups = find_in_chain<VkGraphicsPipelineShaderGroupsCreateInfoNV>(
      info.pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_SHADER_GROUPS_CREATE_INFO_NV);
  if (groups != nullptr && groups->groupCount != 0 &&
      !device.warned_of_shader_groups.exchange(true)) {
    device.log().warn(
        "in NV shader groups, modules are patched without the pipeline's state, and inline code "
        "is not patched");
  }
}

}  // namespace

Changes Rewrite::pipeline(Info& info) {
  const Subsets subsets = own_subsets(info);
  const bool rasterizes = !discards(device, info);
  if (!subsets.pre_rasterization && !(subsets.fragment_shader && rasterizes)) return {};
  warn_of_shader_groups(device, info);

  Stages present;
  for (const StageInfo& each : array_of(info.pStages, info.stageCount)) {
    present.add(stage_from(each.stage));
  }
  PipelineState state = with_robustness({}, info.pNext);
  if (subsets.pre_rasterization) {
    state.last_stage = last_position_stage(present);
    state.negative_one_to_one = rasterizes && has_negative_one_to_one(info);
  }
  if (subsets.fragment_shader && rasterizes && present.has(Stage::Fragment)) {
    state.sample_shading = has_sample_shading(info);
    state.coarse_shading = has_coarse_rate(info) || may_have_density_map(device, info) ||
                           (subsets.pre_rasterization && has_shading_rate_image(info));
  }
  return stages(info.pStages, info.stageCount, state);
}

extern const DeviceHooks graphics_pipeline_hooks{
    SHADERMEND_HOOK(vkCreateGraphicsPipelines,
                    (create_pipelines<Info, PFN_vkCreateGraphicsPipelines>)),
};

}  // namespace shadermend::layer
