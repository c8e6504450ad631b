// Which parts of a graphics pipeline's create-info count. The rest may be wild pointers.
#pragma once

#include <vulkan/vulkan_core.h>

#include <span>

namespace shadermend::layer {

struct Subsets {
  bool vertex_input = false;
  bool pre_rasterization = false;
  bool fragment_shader = false;
  bool fragment_output = false;
};
// Those that `info` itself defines, leaving aside the libraries that it links.
Subsets own_subsets(const VkGraphicsPipelineCreateInfo& info);

std::span<const VkPipeline> linked_libraries(const VkGraphicsPipelineCreateInfo& info);

// Only for a create-info with one of those subsets.
bool is_dynamic(const VkGraphicsPipelineCreateInfo& info, VkDynamicState state);

}  // namespace shadermend::layer
