// An indirect dispatch's count is copied out of its buffer, which must allow that.
#include "bindings/workgroup_count.hpp"
#include "commands/table.hpp"

namespace shadermend::layer {
namespace {

// Throws std::bad_alloc.
VkBufferCreateInfo copyable([[maybe_unused]] Arena& arena, VkBufferCreateInfo info) {
  using Usage = VkBufferUsageFlags2CreateInfoKHR;
  constexpr auto kUsage = VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR;
  const auto* wide = find_in_chain<Usage>(info.pNext, kUsage);
  if (wide != nullptr && (wide->usage & VK_BUFFER_USAGE_2_INDIRECT_BUFFER_BIT_KHR)) {
    if (void* copy = edit_in_chain(arena, info.pNext, kUsage)) {
      static_cast<Usage*>(copy)->usage |= VK_BUFFER_USAGE_2_TRANSFER_SRC_BIT_KHR;
    }
  }
  if (info.usage & VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT) {
    info.usage |= VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
  }
  return info;
}

VkResult create_buffer(const Device& device, PFN_vkCreateBuffer next, VkDevice handle,
                       const VkBufferCreateInfo* info, const VkAllocationCallbacks* allocator,
                       VkBuffer* buffer) try {
  Arena arena(device.allocator_or(allocator));
  const VkBufferCreateInfo edited = copyable(arena, *info);
  return next(handle, &edited, allocator, buffer);
} catch (const std::bad_alloc&) {
  return VK_ERROR_OUT_OF_HOST_MEMORY;
}

// It must answer for the buffer that would be created.
void get_requirements(const Device& device, PFN_vkGetDeviceBufferMemoryRequirements next,
                      VkDevice handle, const VkDeviceBufferMemoryRequirements* info,
                      VkMemoryRequirements2* requirements) {
  Arena arena(device.allocator_or(nullptr));
  VkDeviceBufferMemoryRequirements edited = *info;
  VkBufferCreateInfo buffer;
  try {
    buffer = copyable(arena, *info->pCreateInfo);
    edited.pCreateInfo = &buffer;
  } catch (const std::bad_alloc&) {
    device.log().warn("out of memory: an indirect buffer's requirements may be understated");
  }
  next(handle, &edited, requirements);
}

}  // namespace

extern const DeviceHooks count_indirect_buffer_hooks{
    SHADERMEND_HOOK(vkCreateBuffer, create_buffer),
    SHADERMEND_PROMOTED_HOOK(vkGetDeviceBufferMemoryRequirements, KHR, get_requirements),
};

}  // namespace shadermend::layer
