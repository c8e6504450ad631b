#include "device/memory.hpp"

#include <algorithm>

#include "support/arrays.hpp"

namespace shadermend::layer {

std::vector<std::uint32_t> queue_families_of(const VkDeviceCreateInfo& info) {
  std::vector<std::uint32_t> families;
  for (const auto& queues : array_of(info.pQueueCreateInfos, info.queueCreateInfoCount)) {
    if (std::ranges::count(families, queues.queueFamilyIndex) == 0) {
      families.push_back(queues.queueFamilyIndex);
    }
  }
  return families;
}

VkBufferCreateInfo shared_buffer_info(VkDeviceSize size, VkBufferUsageFlags usage,
                                      std::span<const std::uint32_t> families) {
  return {
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = size,
      .usage = usage,
      .sharingMode = families.size() > 1 ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
      .queueFamilyIndexCount = static_cast<std::uint32_t>(families.size()),
      .pQueueFamilyIndices = families.data()};
}

std::optional<std::uint32_t> coherent_memory_type(const PhysicalDevice& physical,
                                                  std::uint32_t allowed,
                                                  VkMemoryPropertyFlags also) {
  const VkMemoryPropertyFlags wanted =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | also;
  VkPhysicalDeviceMemoryProperties memory{};
  physical.instance.next.GetPhysicalDeviceMemoryProperties(physical.handle, &memory);
  for (std::uint32_t i = 0; i < memory.memoryTypeCount; ++i) {
    if ((allowed >> i & 1) && (memory.memoryTypes[i].propertyFlags & wanted) == wanted) return i;
  }
  return std::nullopt;
}

}  // namespace shadermend::layer
