#pragma once

#include <vulkan/vulkan_core.h>

namespace shadermend::layer {

// For a stage with neither a module nor inline code.
bool has_identifier(const VkPipelineShaderStageCreateInfo& stage);

}  // namespace shadermend::layer
