// What a ray-tracing pipeline needs to run. It all lasts as long as the session.
#pragma once

#include "layer/end_to_end/session.hpp"

namespace shadermend::layer_test {

// A binding table's region for each of the pipeline's groups.
std::vector<VkStridedDeviceAddressRegionKHR> group_regions(Session& session, VkPipeline pipeline,
                                                           Word groups);

// The address of a top-level structure that holds `box`, moved by `shift`.
VkDeviceAddress scene_of(Session& session, const VkAabbPositionsKHR& box,
                         const std::array<float, 3>& shift);

}  // namespace shadermend::layer_test
