// What a ray-tracing pipeline needs to run. It all lasts as long as the submission.
#pragma once

#include "gpu/submission.hpp"

namespace shadermend::gpu {

// A pipeline of one shader for each of its stages, and its binding table. The stages of a hit share
// a group, which is for boxes if there is an intersection shader.
class RayPipeline {
 public:
  // Creates it and binds it.
  RayPipeline(Submission& submission, std::span<const VkPipelineShaderStageCreateInfo> stages,
              VkPipelineLayout layout);
  void trace(Word rays) const;

 private:
  Submission& submission_;
  std::array<VkStridedDeviceAddressRegionKHR, 4> regions_{};  // In vkCmdTraceRaysKHR's order.
};

// A binding table's region for each of the pipeline's groups.
std::vector<VkStridedDeviceAddressRegionKHR> group_regions(Submission& submission,
                                                           VkPipeline pipeline, Word groups);

// The address of a top-level structure that holds `box`, moved by `shift`.
VkDeviceAddress scene_of(Submission& submission, const VkAabbPositionsKHR& box,
                         const std::array<float, 3>& shift);

}  // namespace shadermend::gpu
