// Runs ray-tracing shaders, for a caller that makes no Vulkan calls of its own.
#pragma once

#include "gpu/device.hpp"

namespace shadermend::gpu {

// One launch, on a second logical device that has ray tracing. The scene is a box from (0, 0, 0) to
// (1, 1, 10), and the push constants hold its address. Returns the resources as the shaders left
// them. Throws Unsupported.
Resources trace_into_box(const Device& device, const std::vector<Shader>& shaders,
                         Resources resources);

}  // namespace shadermend::gpu
