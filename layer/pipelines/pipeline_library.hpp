// Graphics pipeline libraries: which parts of a create-info count. The rest may be wild pointers.
#pragma once

#include "device/device.hpp"

namespace shadermend::layer {

struct Subsets {
  bool pre_rasterization = false;
  bool fragment_shader = false;
};
// Those that `info` itself defines, leaving aside the libraries that it links.
Subsets own_subsets(const VkGraphicsPipelineCreateInfo& info);

// Only for a create-info with one of those subsets.
bool is_dynamic(const VkGraphicsPipelineCreateInfo& info, VkDynamicState state);

// Rasterization is off for good, by its own state or a library's. Fragment state is then ignored.
bool discards(const Device& device, const VkGraphicsPipelineCreateInfo& info);

// Notes what pipelines that link this one need to know. Throws std::bad_alloc.
void remember_library(Device& device, const VkGraphicsPipelineCreateInfo& info,
                      VkPipeline pipeline);

}  // namespace shadermend::layer
