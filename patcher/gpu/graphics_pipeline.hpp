#pragma once

#include <span>

#include "gpu/submission.hpp"

namespace shadermend::gpu {

// One with the state of `draw`, whose area starts at `origin`. It ends with `owner`.
VkPipeline graphics_pipeline(Submission& owner,
                             std::span<const VkPipelineShaderStageCreateInfo> stages,
                             const Draw& draw, VkPipelineLayout layout, VkRenderPass pass,
                             VkOffset2D origin = {});

}  // namespace shadermend::gpu
