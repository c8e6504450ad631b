#include "pipelines/ignored_state.hpp"

#include <algorithm>

#include "pipelines/rewrite.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {
namespace {

template <class T>
void clear_unless(bool counts, const T*& pointer) {
  if (!counts) pointer = nullptr;
}

bool has_stage(const VkGraphicsPipelineCreateInfo& info, VkShaderStageFlags stages) {
  return std::ranges::any_of(array_of(info.pStages, info.stageCount),
                             [&](const auto& each) { return (each.stage & stages) != 0; });
}

}  // namespace

IgnoredState::IgnoredState(Arena& arena, const VkGraphicsPipelineCreateInfo& info,
                           const GraphicsContext& context)
    : arena_(arena),
      graphics_(&info),
      subsets_(own_subsets(info)),
      rasterizes_(context.rasterizes),
      shades_(subsets_.fragment_shader && rasterizes_),
      outputs_(subsets_.fragment_output && rasterizes_) {
  const bool needs_others = (subsets_.vertex_input && !subsets_.pre_rasterization) ||
                            (shades_ && !outputs_ && context.subpass == nullptr);
  is_known_ = !needs_others || context.linked || linked_libraries(info).empty();
  const GraphicsContext::Linked linked = context.linked.value_or(GraphicsContext::Linked());
  has_mesh_stage_ = subsets_.pre_rasterization ? has_stage(info, VK_SHADER_STAGE_MESH_BIT_EXT)
                                               : linked.has_mesh_stage;
  attachments_ = context.subpass ? *context.subpass
                 : outputs_      ? rendering_attachments(info)
                                 : SubpassAttachments{.depth_stencil = !linked.lacks_depth_stencil};
}

bool IgnoredState::dynamic(VkDynamicState state) const {
  return graphics_ != nullptr && subsets_.any() && is_dynamic(*graphics_, state);
}

bool IgnoredState::includes(const VkBaseInStructure& link) const {
  const bool renders = graphics_ != nullptr && graphics_->renderPass == VK_NULL_HANDLE;
  switch (link.sType) {
    case VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO:
    case VK_STRUCTURE_TYPE_SHADER_MODULE_VALIDATION_CACHE_CREATE_INFO_EXT:
    case VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT: return true;
    case VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO: return !renders;
    case VK_STRUCTURE_TYPE_RENDERING_INPUT_ATTACHMENT_INDEX_INFO: return !renders || !shades_;
    case VK_STRUCTURE_TYPE_ATTACHMENT_SAMPLE_COUNT_INFO_AMD:
    case VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO: return !renders || !outputs_;
    case VK_STRUCTURE_TYPE_PIPELINE_DISCARD_RECTANGLE_STATE_CREATE_INFO_EXT:
      return !subsets_.pre_rasterization;
    case VK_STRUCTURE_TYPE_PIPELINE_COLOR_WRITE_CREATE_INFO_EXT:
      return dynamic(VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT);
    case VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_SWIZZLE_STATE_CREATE_INFO_NV:
      return dynamic(VK_DYNAMIC_STATE_VIEWPORT_SWIZZLE_NV);
    case VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_COARSE_SAMPLE_ORDER_STATE_CREATE_INFO_NV:
      return dynamic(VK_DYNAMIC_STATE_VIEWPORT_COARSE_SAMPLE_ORDER_NV);
    case VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_DEPTH_CLAMP_CONTROL_CREATE_INFO_EXT:
      return dynamic(VK_DYNAMIC_STATE_DEPTH_CLAMP_RANGE_EXT);
    case VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT:
      return reinterpret_cast<const VkPipelineShaderStageModuleIdentifierCreateInfoEXT&>(link)
                 .identifierSize == 0;
    case VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR: return !has_binaries(&link);
    default: return false;
  }
}

void IgnoredState::prune(VkGraphicsPipelineCreateInfo& info) const {
  info.basePipelineHandle = VK_NULL_HANDLE;
  if (!subsets_.pre_rasterization && !shades_) info.stageCount = 0;
  const bool has_input = subsets_.vertex_input && !has_mesh_stage_;
  clear_unless(subsets_.any(), info.pDynamicState);
  clear_unless(has_input, info.pInputAssemblyState);
  clear_unless(has_input && !dynamic(VK_DYNAMIC_STATE_VERTEX_INPUT_EXT), info.pVertexInputState);
  clear_unless(
      subsets_.pre_rasterization && has_stage(info, VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT),
      info.pTessellationState);
  clear_unless(subsets_.pre_rasterization, info.pRasterizationState);
  clear_unless(subsets_.pre_rasterization && rasterizes_, info.pViewportState);
  clear_unless(shades_ || outputs_, info.pMultisampleState);
  clear_unless(shades_ && attachments_.depth_stencil, info.pDepthStencilState);
  clear_unless(outputs_ && attachments_.used_colors != 0, info.pColorBlendState);
  if (!outputs_ || attachments_.colors == 0 || attachments_.used_colors != 0) return;
  // Versions of the specification differ on whether the state counts when every attachment is
  // unused. It has no effect, so a blank one does for both.
  info.pColorBlendState = arena_.copy(VkPipelineColorBlendStateCreateInfo{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = attachments_.colors,
      .pAttachments =
          arena_.copy_array<VkPipelineColorBlendAttachmentState>(nullptr, 0, attachments_.colors)});
}

void IgnoredState::prune(VkPipelineColorBlendStateCreateInfo& state) const {
  if (state.pAttachments == nullptr || !dynamic(VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT) ||
      !dynamic(VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT) ||
      !dynamic(VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT)) {
    return;
  }
  // Blank ones, since a device with advanced blending may still read them.
  state.attachmentCount = attachments_.colors;
  state.pAttachments =
      arena_.copy_array<VkPipelineColorBlendAttachmentState>(nullptr, 0, state.attachmentCount);
}

void IgnoredState::prune(VkPipelineMultisampleStateCreateInfo& state) const {
  clear_unless(!dynamic(VK_DYNAMIC_STATE_SAMPLE_MASK_EXT), state.pSampleMask);
}

void IgnoredState::prune(VkPipelineViewportStateCreateInfo& state) const {
  clear_unless(
      !dynamic(VK_DYNAMIC_STATE_VIEWPORT) && !dynamic(VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT),
      state.pViewports);
  clear_unless(!dynamic(VK_DYNAMIC_STATE_SCISSOR) && !dynamic(VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT),
               state.pScissors);
}

void IgnoredState::prune(VkPipelineRenderingCreateInfo& state) const {
  if (!outputs_) state.colorAttachmentCount = 0;
}

void IgnoredState::prune(VkPipelineDiscardRectangleStateCreateInfoEXT& state) const {
  clear_unless(!dynamic(VK_DYNAMIC_STATE_DISCARD_RECTANGLE_EXT), state.pDiscardRectangles);
}

void IgnoredState::prune(VkPipelineSampleLocationsStateCreateInfoEXT& state) const {
  if (!may_be_on(state.sampleLocationsEnable, VK_DYNAMIC_STATE_SAMPLE_LOCATIONS_ENABLE_EXT) ||
      dynamic(VK_DYNAMIC_STATE_SAMPLE_LOCATIONS_EXT)) {
    state.sampleLocationsInfo.pNext = nullptr;
    state.sampleLocationsInfo.sampleLocationsCount = 0;
  }
}

void IgnoredState::prune(VkPipelineCoverageModulationStateCreateInfoNV& state) const {
  clear_unless(may_be_on(state.coverageModulationTableEnable,
                         VK_DYNAMIC_STATE_COVERAGE_MODULATION_TABLE_ENABLE_NV) &&
                   !dynamic(VK_DYNAMIC_STATE_COVERAGE_MODULATION_TABLE_NV),
               state.pCoverageModulationTable);
}

void IgnoredState::prune(VkPipelineViewportDepthClampControlCreateInfoEXT& state) const {
  clear_unless(state.depthClampMode == VK_DEPTH_CLAMP_MODE_USER_DEFINED_RANGE_EXT,
               state.pDepthClampRange);
}

void IgnoredState::prune(VkPipelineViewportExclusiveScissorStateCreateInfoNV& state) const {
  clear_unless(!dynamic(VK_DYNAMIC_STATE_EXCLUSIVE_SCISSOR_NV), state.pExclusiveScissors);
}

void IgnoredState::prune(VkPipelineViewportShadingRateImageStateCreateInfoNV& state) const {
  clear_unless(
      may_be_on(state.shadingRateImageEnable, VK_DYNAMIC_STATE_SHADING_RATE_IMAGE_ENABLE_NV) &&
          !dynamic(VK_DYNAMIC_STATE_VIEWPORT_SHADING_RATE_PALETTE_NV),
      state.pShadingRatePalettes);
}

void IgnoredState::prune(VkPipelineViewportWScalingStateCreateInfoNV& state) const {
  clear_unless(
      may_be_on(state.viewportWScalingEnable, VK_DYNAMIC_STATE_VIEWPORT_W_SCALING_ENABLE_NV) &&
          !dynamic(VK_DYNAMIC_STATE_VIEWPORT_W_SCALING_NV),
      state.pViewportWScalings);
}

}  // namespace shadermend::layer
