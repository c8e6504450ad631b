// The application's buffers: the sizes of storage buffers, and the uses that the layer makes of
// indirect ones. A dispatch's count is copied out, and a mesh draw's is read by its address.
#include "bindings/host_feed.hpp"
#include "commands/table.hpp"

namespace shadermend::layer {
namespace {

using WideUsage = VkBufferUsageFlags2CreateInfoKHR;
constexpr auto kWideUsage = VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR;

bool has_usage(const VkBufferCreateInfo& info, VkBufferUsageFlags usage) {
  const auto* wide = find_in_chain<WideUsage>(info.pNext, kWideUsage);
  return ((wide != nullptr ? wide->usage : info.usage) & usage) != 0;
}

// Throws std::bad_alloc.
VkBufferCreateInfo readable(const HostFeed& feed, Arena& arena, VkBufferCreateInfo info) {
  if (!feed.supplies(HostInput::WorkgroupCount) ||
      !has_usage(info, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT)) {
    return info;
  }
  VkBufferUsageFlags added = VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
  if (feed.counts_meshes) added |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  if (void* wide = edit_past_unknown(arena, info.pNext, kWideUsage)) {
    static_cast<WideUsage*>(wide)->usage |= added;
  } else {
    info.usage |= added;
  }
  return info;
}

VkResult create_buffer(const Device& device, PFN_vkCreateBuffer next, VkDevice handle,
                       const VkBufferCreateInfo* info, const VkAllocationCallbacks* allocator,
                       VkBuffer* buffer) try {
  HostFeed& feed = *device.feed;
  Arena arena(device.allocator_or(allocator));
  const VkBufferCreateInfo edited = readable(feed, arena, *info);
  const VkResult result = next(handle, &edited, allocator, buffer);
  if (result != VK_SUCCESS || !feed.supplies(HostInput::BufferRanges) ||
      !has_usage(*info, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT)) {
    return result;
  }
  return track_or_destroy(device, *buffer, allocator, device.next.DestroyBuffer, [&] {
    feed.buffer_sizes.add(*buffer, std::make_shared<VkDeviceSize>(info->size));
  });
} catch (const std::bad_alloc&) {
  return VK_ERROR_OUT_OF_HOST_MEMORY;
}

void destroy_buffer(const Device& device, PFN_vkDestroyBuffer next, VkDevice handle,
                    VkBuffer buffer, const VkAllocationCallbacks* allocator) {
  device.feed->buffer_sizes.remove(buffer);
  next(handle, buffer, allocator);
}

// It must answer for the buffer that would be created.
void get_requirements(const Device& device, PFN_vkGetDeviceBufferMemoryRequirements next,
                      VkDevice handle, const VkDeviceBufferMemoryRequirements* info,
                      VkMemoryRequirements2* requirements) {
  Arena arena(device.allocator_or(nullptr));
  VkDeviceBufferMemoryRequirements edited = *info;
  VkBufferCreateInfo buffer;
  try {
    buffer = readable(*device.feed, arena, *info->pCreateInfo);
    edited.pCreateInfo = &buffer;
  } catch (const std::bad_alloc&) {
    device.log().warn("out of memory: an indirect buffer's requirements may be understated");
  }
  next(handle, &edited, requirements);
}

// Any memory may come to hold an indirect buffer, except that which is dedicated to an image.
VkResult allocate_memory(const Device& device, PFN_vkAllocateMemory next, VkDevice handle,
                         const VkMemoryAllocateInfo* info, const VkAllocationCallbacks* allocator,
                         VkDeviceMemory* memory) try {
  constexpr auto kFlags = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO;
  const auto* dedicated = find_in_chain<VkMemoryDedicatedAllocateInfo>(
      info->pNext, VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO);
  if (dedicated != nullptr && dedicated->image != VK_NULL_HANDLE)
    return next(handle, info, allocator, memory);
  Arena arena(device.allocator_or(allocator));
  VkMemoryAllocateInfo edited = *info;
  if (void* flags = edit_past_unknown(arena, edited.pNext, kFlags)) {
    static_cast<VkMemoryAllocateFlagsInfo*>(flags)->flags |= VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT;
  } else {
    add_to_chain(arena, edited.pNext,
                 VkMemoryAllocateFlagsInfo{kFlags, nullptr, VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT});
  }
  return next(handle, &edited, allocator, memory);
} catch (const std::bad_alloc&) {
  return VK_ERROR_OUT_OF_HOST_MEMORY;
}

}  // namespace

extern const DeviceHooks feed_buffer_hooks{
    SHADERMEND_HOOK(vkCreateBuffer, create_buffer),
    SHADERMEND_HOOK(vkDestroyBuffer, destroy_buffer),
    SHADERMEND_PROMOTED_HOOK(vkGetDeviceBufferMemoryRequirements, KHR, get_requirements),
};

extern const DeviceHooks feed_memory_hooks{
    SHADERMEND_HOOK(vkAllocateMemory, allocate_memory),
};

}  // namespace shadermend::layer
