// The parts of a create-info that Vulkan ignores, whose pointers may be wild. vk.xml cannot say
// when that is.
#pragma once

#include <vulkan/vulkan_core.h>

#include "pipelines/graphics_state.hpp"
#include "support/arena.hpp"

namespace shadermend::layer {

class IgnoredState {
 public:
  // For anything but a graphics pipeline.
  explicit IgnoredState(Arena& arena) : arena_(arena) {}
  // `info` must outlive this.
  IgnoredState(Arena& arena, const VkGraphicsPipelineCreateInfo& info,
               const GraphicsContext& context);

  // False if only a linked library could tell, and it is not known.
  bool is_known() const { return is_known_; }
  // Also true of those that change nothing in the pipeline.
  bool includes(const VkBaseInStructure& link) const;

  // Each clears the ignored pointers of a shallow copy. They throw std::bad_alloc.
  void prune(VkGraphicsPipelineCreateInfo& info) const;
  void prune(VkPipelineColorBlendStateCreateInfo& state) const;
  void prune(VkPipelineMultisampleStateCreateInfo& state) const;
  void prune(VkPipelineViewportStateCreateInfo& state) const;
  void prune(VkPipelineRenderingCreateInfo& state) const;
  void prune(VkRenderingAttachmentLocationInfo& /*counts_if_included*/) const {}
  void prune(VkAttachmentSampleCountInfoAMD& /*counts_if_included*/) const {}
  void prune(VkPipelineDiscardRectangleStateCreateInfoEXT& state) const;
  void prune(VkPipelineSampleLocationsStateCreateInfoEXT& state) const;
  void prune(VkPipelineCoverageModulationStateCreateInfoNV& state) const;
  void prune(VkPipelineViewportDepthClampControlCreateInfoEXT& state) const;
  void prune(VkPipelineViewportExclusiveScissorStateCreateInfoNV& state) const;
  void prune(VkPipelineViewportShadingRateImageStateCreateInfoNV& state) const;
  void prune(VkPipelineViewportWScalingStateCreateInfoNV& state) const;
  static void prune(VkComputePipelineCreateInfo& info) { info.basePipelineHandle = VK_NULL_HANDLE; }
  static void prune(VkRayTracingPipelineCreateInfoKHR& info) {
    info.basePipelineHandle = VK_NULL_HANDLE;
  }
  static void prune(VkRayTracingShaderGroupCreateInfoKHR& group) {
    group.pShaderGroupCaptureReplayHandle = nullptr;
  }

 private:
  bool dynamic(VkDynamicState state) const;
  // It is on, or a command may turn it on.
  bool may_be_on(VkBool32 enable, VkDynamicState state) const { return enable || dynamic(state); }

  Arena& arena_;
  const VkGraphicsPipelineCreateInfo* graphics_ = nullptr;
  Subsets subsets_;
  bool is_known_ = true;
  bool rasterizes_ = false;
  bool has_mesh_stage_ = false;
  // It has that subset, and rasterization is not off for good.
  bool shades_ = false;
  bool outputs_ = false;
  SubpassAttachments attachments_;
};

}  // namespace shadermend::layer
