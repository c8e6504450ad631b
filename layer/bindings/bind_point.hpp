// The pipeline bind points at which the layer feeds shaders, numbered from 0.
#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <cstdint>
#include <optional>

namespace shadermend::layer {

enum BindPoint : std::uint8_t { kGraphicsPoint, kComputePoint, kRayPoint };
inline constexpr std::size_t kBindPoints = 3;

inline constexpr std::array<VkPipelineBindPoint, kBindPoints> kVulkanBindPoints{
    VK_PIPELINE_BIND_POINT_GRAPHICS, VK_PIPELINE_BIND_POINT_COMPUTE,
    VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR};

inline constexpr VkShaderStageFlags kMeshStageBits =
    VK_SHADER_STAGE_TASK_BIT_EXT | VK_SHADER_STAGE_MESH_BIT_EXT;
inline constexpr std::array<VkShaderStageFlags, kBindPoints> kBindPointStages{
    VK_SHADER_STAGE_ALL_GRAPHICS | kMeshStageBits, VK_SHADER_STAGE_COMPUTE_BIT,
    VK_SHADER_STAGE_RAYGEN_BIT_KHR | VK_SHADER_STAGE_ANY_HIT_BIT_KHR |
        VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR | VK_SHADER_STAGE_MISS_BIT_KHR |
        VK_SHADER_STAGE_INTERSECTION_BIT_KHR | VK_SHADER_STAGE_CALLABLE_BIT_KHR};

constexpr std::optional<BindPoint> bind_point_from(VkPipelineBindPoint point) {
  for (const BindPoint each : {kGraphicsPoint, kComputePoint, kRayPoint}) {
    if (kVulkanBindPoints[each] == point) return each;
  }
  return std::nullopt;
}

constexpr BindPoint bind_point_of(VkShaderStageFlags stages) {
  if (stages & kBindPointStages[kComputePoint]) return kComputePoint;
  return (stages & kBindPointStages[kGraphicsPoint]) != 0 ? kGraphicsPoint : kRayPoint;
}

// The stages that a command for that bind point concerns; none for one that is not fed.
constexpr VkShaderStageFlags stages_at(VkPipelineBindPoint point) {
  const std::optional<BindPoint> known = bind_point_from(point);
  return known ? kBindPointStages[*known] : 0;
}

}  // namespace shadermend::layer
