#include "bindings/bound_buffers.hpp"

#include <algorithm>

#include "bindings/host_feed.hpp"

namespace shadermend::layer {
namespace {

using PushHandle = VkDescriptorBufferBindingPushDescriptorBufferHandleEXT;
constexpr auto kPushHandle =
    VK_STRUCTURE_TYPE_DESCRIPTOR_BUFFER_BINDING_PUSH_DESCRIPTOR_BUFFER_HANDLE_EXT;
constexpr VkBufferUsageFlags kResourceUsage = VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT;

}  // namespace

void BoundBuffers::note(std::span<const VkDescriptorBufferBindingInfoEXT> infos) {
  clear();
  for (const VkDescriptorBufferBindingInfoEXT& info : infos) {
    // The bits for descriptor buffers are all among the lower 32.
    const auto* wide = find_in_chain<VkBufferUsageFlags2CreateInfoKHR>(
        info.pNext, VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR);
    const auto* push = find_in_chain<PushHandle>(info.pNext, kPushHandle);
    buffers_.push_back({info.address,
                        wide != nullptr ? static_cast<VkBufferUsageFlags>(wide->usage) : info.usage,
                        push != nullptr ? push->buffer : VK_NULL_HANDLE});
  }
}

void BoundBuffers::clear() noexcept {
  buffers_.clear();
  heap_ = 0;
}

void BoundBuffers::bind_with_heap(const Device& device, VkCommandBuffer commands,
                                  VkDeviceAddress heap, Callback<bool(std::uint32_t)> is_used) {
  const auto& limits = device.feed->heap.buffer_limits();
  const auto has_resources = [](const Buffer& buffer) {
    return (buffer.usage & kResourceUsage) != 0;
  };
  const bool is_full_of_resources =
      static_cast<std::uint32_t>(std::ranges::count_if(buffers_, has_resources)) >=
      limits.maxResourceDescriptorBufferBindings;
  const bool is_full =
      is_full_of_resources || buffers_.size() >= limits.maxDescriptorBufferBindings;
  // A layout has the layer's set only if it has too few sets to use them all.
  const auto can_go = [&](std::uint32_t index) {
    return !is_used(index) && buffers_[index].push_handle == VK_NULL_HANDLE &&
           (has_resources(buffers_[index]) || !is_full_of_resources);
  };
  std::uint32_t index = 0;
  while (index < buffers_.size() && !(is_full && can_go(index))) ++index;

  std::vector<Buffer> all = buffers_;
  all.resize(std::max<std::size_t>(all.size(), index + 1));
  all[index] = {heap, kResourceUsage};
  bind(device, commands, all);
  heap_ = heap;
  heap_index_ = index;
}

void BoundBuffers::bind_without_heap(const Device& device, VkCommandBuffer commands) {
  if (!buffers_.empty()) bind(device, commands, buffers_);
  heap_ = 0;
}

void BoundBuffers::bind(const Device& device, VkCommandBuffer commands,
                        std::span<const Buffer> buffers) {
  std::vector<VkDescriptorBufferBindingInfoEXT> infos;
  PushHandle push{kPushHandle};  // Only one buffer can have it.
  for (const Buffer& buffer : buffers) {
    if (buffer.push_handle != VK_NULL_HANDLE) push.buffer = buffer.push_handle;
    infos.push_back({VK_STRUCTURE_TYPE_DESCRIPTOR_BUFFER_BINDING_INFO_EXT,
                     buffer.push_handle != VK_NULL_HANDLE ? &push : nullptr, buffer.address,
                     buffer.usage});
  }
  device.next.CmdBindDescriptorBuffersEXT(commands, static_cast<std::uint32_t>(infos.size()),
                                          infos.data());
}

}  // namespace shadermend::layer
