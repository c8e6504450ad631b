// What the layer's own buffers have in common.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "device/physical_device.hpp"

namespace shadermend::layer {

// Each once.
std::vector<std::uint32_t> queue_families_of(const VkDeviceCreateInfo& info);

// Of a buffer that all those families use without handing it over.
VkBufferCreateInfo shared_buffer_info(VkDeviceSize size, VkBufferUsageFlags usage,
                                      std::span<const std::uint32_t> families);

// One of the `allowed` types that the host can map without flushing. With no `also`, Vulkan
// guarantees one for every buffer.
std::optional<std::uint32_t> coherent_memory_type(const PhysicalDevice& physical,
                                                  std::uint32_t allowed,
                                                  VkMemoryPropertyFlags also = 0);

}  // namespace shadermend::layer
