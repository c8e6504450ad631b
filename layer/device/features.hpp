// Between the engine's features and the many forms in which Vulkan enables them.
#pragma once

#include "device/physical_device.hpp"

namespace shadermend::layer {

// Those that a device created from `info` has.
Features enabled_features(const PhysicalDevice& physical, const VkDeviceCreateInfo& info);

// Of either version: the first also lets a correct shader read past the end.
bool has_robust_access(const VkDeviceCreateInfo& info);
// Of the second.
bool has_robust_buffers(const VkDeviceCreateInfo& info);
CoarseShading enabled_coarse_shading(const VkDeviceCreateInfo& info);

// Makes `info`, a copy, enable as many of `wanted` as the device has.
void enable_features(const PhysicalDevice& physical, Features wanted, Arena& arena,
                     VkDeviceCreateInfo& info);

}  // namespace shadermend::layer
