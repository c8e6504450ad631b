// The life of command buffers.
#include <algorithm>

#include "bindings/recording.hpp"
#include "commands/table.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {
namespace {

void free_buffers(const Device& device, PFN_vkFreeCommandBuffers next, VkDevice handle,
                  VkCommandPool pool, std::uint32_t count, const VkCommandBuffer* buffers) {
  const auto members = device.feed->command_pools.find(pool);
  for (VkCommandBuffer commands : array_of(buffers, count)) {
    if (members) members->erase(commands);
    device.feed->recordings.remove(handle_bits(commands));
  }
  next(handle, pool, count, buffers);
}

VkResult allocate_buffers(const Device& device, PFN_vkAllocateCommandBuffers next, VkDevice handle,
                          const VkCommandBufferAllocateInfo* info, VkCommandBuffer* buffers) {
  HostFeed& feed = *device.feed;
  const VkResult result = next(handle, info, buffers);
  if (result != VK_SUCCESS) return result;
  try {
    const auto members = members_of(feed.command_pools, info->commandPool);
    for (VkCommandBuffer commands : array_of(buffers, info->commandBufferCount)) {
      members->insert(commands);
      feed.recordings.add(handle_bits(commands), std::make_shared<Recording>(feed, commands));
    }
    return VK_SUCCESS;
  } catch (const std::bad_alloc&) {
    free_buffers(device, device.next.FreeCommandBuffers, handle, info->commandPool,
                 info->commandBufferCount, buffers);
    std::fill_n(buffers, info->commandBufferCount, nullptr);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  }
}

void destroy_pool(const Device& device, PFN_vkDestroyCommandPool next, VkDevice handle,
                  VkCommandPool pool, const VkAllocationCallbacks* allocator) {
  if (const auto members = device.feed->command_pools.find(pool)) {
    for (VkCommandBuffer commands : *members) device.feed->recordings.remove(handle_bits(commands));
    device.feed->command_pools.remove(pool);
  }
  next(handle, pool, allocator);
}

void release(const Device& device, VkCommandBuffer commands) {
  with_recording(device, commands, [](Recording& recording) { recording.reset(); });
}

// Some applications take new command buffers after each reset, and never free the old ones.
VkResult reset_pool(const Device& device, PFN_vkResetCommandPool next, VkDevice handle,
                    VkCommandPool pool, VkCommandPoolResetFlags flags) {
  const VkResult result = next(handle, pool, flags);
  if (const auto members = device.feed->command_pools.find(pool); members && result == VK_SUCCESS) {
    for (VkCommandBuffer commands : *members) release(device, commands);
  }
  return result;
}

VkResult reset_buffer(const Device& device, PFN_vkResetCommandBuffer next, VkCommandBuffer commands,
                      VkCommandBufferResetFlags flags) {
  const VkResult result = next(commands, flags);
  if (result == VK_SUCCESS) release(device, commands);
  return result;
}

// This too may reset the command buffer.
VkResult begin(const Device& device, PFN_vkBeginCommandBuffer next, VkCommandBuffer commands,
               const VkCommandBufferBeginInfo* info) {
  const VkResult result = next(commands, info);
  with_recording(device, commands, [&](Recording& recording) {
    recording.reset();
    recording.is_simultaneous = (info->flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT) != 0;
  });
  return result;
}

VkResult end(const Device& device, PFN_vkEndCommandBuffer next, VkCommandBuffer commands) {
  VkResult result = next(commands);
  with_recording(device, commands, [&](Recording& recording) {
    recording.end();
    if (recording.failed && result == VK_SUCCESS) result = VK_ERROR_OUT_OF_HOST_MEMORY;
  });
  return result;
}

void execute_secondaries(const Device& device, PFN_vkCmdExecuteCommands next,
                         VkCommandBuffer commands, std::uint32_t count,
                         const VkCommandBuffer* secondaries) {
  with_recording(device, commands, [&](Recording& recording) {
    for (VkCommandBuffer secondary : array_of(secondaries, count)) {
      if (const auto* known = device.feed->recordings.find(handle_bits(secondary)))
        recording.execute(*known);
    }
  });
  next(commands, count, secondaries);
}

}  // namespace

extern const DeviceHooks feed_command_buffer_hooks{
    SHADERMEND_HOOK(vkAllocateCommandBuffers, allocate_buffers),
    SHADERMEND_HOOK(vkFreeCommandBuffers, free_buffers),
    SHADERMEND_HOOK(vkDestroyCommandPool, destroy_pool),
    SHADERMEND_HOOK(vkResetCommandPool, reset_pool),
    SHADERMEND_HOOK(vkResetCommandBuffer, reset_buffer),
    SHADERMEND_HOOK(vkBeginCommandBuffer, begin),
    SHADERMEND_HOOK(vkEndCommandBuffer, end),
    SHADERMEND_HOOK(vkCmdExecuteCommands, execute_secondaries),
};

}  // namespace shadermend::layer
