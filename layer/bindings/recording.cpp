// The life of command buffers.
#include "bindings/recording.hpp"

#include <cstring>

#include "commands/table.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {
namespace {

void free_buffers(const Device& device, PFN_vkFreeCommandBuffers next, VkDevice handle,
                  VkCommandPool pool, std::uint32_t count, const VkCommandBuffer* buffers) {
  const auto members = device.counts->pools.find(pool);
  for (VkCommandBuffer commands : array_of(buffers, count)) {
    if (members) members->erase(commands);
    device.counts->recordings.remove(commands);
  }
  next(handle, pool, count, buffers);
}

VkResult allocate_buffers(const Device& device, PFN_vkAllocateCommandBuffers next, VkDevice handle,
                          const VkCommandBufferAllocateInfo* info, VkCommandBuffer* buffers) {
  WorkgroupCountState& counts = *device.counts;
  const VkResult result = next(handle, info, buffers);
  if (result != VK_SUCCESS) return result;
  try {
    auto members = counts.pools.find(info->commandPool);
    if (!members) {
      members = std::make_shared<std::unordered_set<VkCommandBuffer>>();
      counts.pools.add(info->commandPool, members);
    }
    for (VkCommandBuffer commands : array_of(buffers, info->commandBufferCount)) {
      members->insert(commands);
      counts.recordings.add(commands, std::make_shared<Recording>(counts, commands));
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
  if (const auto members = device.counts->pools.find(pool)) {
    for (VkCommandBuffer commands : *members) device.counts->recordings.remove(commands);
    device.counts->pools.remove(pool);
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
  if (const auto members = device.counts->pools.find(pool); members && result == VK_SUCCESS) {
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
  release(device, commands);
  return result;
}

VkResult end(const Device& device, PFN_vkEndCommandBuffer next, VkCommandBuffer commands) {
  VkResult result = next(commands);
  with_recording(device, commands, [&](Recording& recording) {
    recording.bind_shader(nullptr);
    recording.bound_sets.clear();
    if (recording.failed && result == VK_SUCCESS) result = VK_ERROR_OUT_OF_HOST_MEMORY;
  });
  return result;
}

}  // namespace

void Recording::reset() noexcept {
  bind_shader(nullptr);
  bound_sets.clear();
  used_layouts_.clear();
  counts_.slots.give_back(pages_);
  pages_.clear();
  used_slots_ = 0;
  last_direct_slot_.reset();
  failed = false;
}

void Recording::bind_shader(LayoutPointer layout) noexcept {
  if (layout && !layout_) counts_.counting.add(handle_bits(commands_));
  if (layout_ && !layout) counts_.counting.remove(handle_bits(commands_));
  layout_ = std::move(layout);
}

Slot Recording::empty_slot() {
  if (used_slots_ == pages_.size() * SlotPool::kSlotsInPage) {
    // Room first, so that a page is never lost.
    if (pages_.size() == pages_.capacity()) pages_.reserve(2 * pages_.size() + 1);
    pages_.push_back(counts_.slots.take_page());
  }
  return counts_.slots.slot_in(pages_.back(), used_slots_++ % SlotPool::kSlotsInPage);
}

Slot Recording::slot_holding(const std::array<std::uint32_t, 3>& count) {
  if (!last_direct_slot_ || count != last_direct_count_) {
    last_direct_slot_ = empty_slot();
    last_direct_count_ = count;
    std::memcpy(last_direct_slot_->mapped, count.data(), kCountBytes);
  }
  return *last_direct_slot_;
}

void Recording::bind_slot(const Device& device, Slot slot) {
  used_layouts_.insert(layout_);
  device.next.CmdBindDescriptorSets(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, layout_->handle,
                                    layout_->free_set.count_set.value_or(0), 1, &slot.set, 1,
                                    &slot.offset);
}

void Recording::restore_sets(const Device& device) {
  bound_sets.restore(device, commands_, layout_,
                     [&](const LayoutPointer& layout) { used_layouts_.insert(layout); });
}

extern const DeviceHooks count_command_buffer_hooks{
    SHADERMEND_HOOK(vkAllocateCommandBuffers, allocate_buffers),
    SHADERMEND_HOOK(vkFreeCommandBuffers, free_buffers),
    SHADERMEND_HOOK(vkDestroyCommandPool, destroy_pool),
    SHADERMEND_HOOK(vkResetCommandPool, reset_pool),
    SHADERMEND_HOOK(vkResetCommandBuffer, reset_buffer),
    SHADERMEND_HOOK(vkBeginCommandBuffer, begin),
    SHADERMEND_HOOK(vkEndCommandBuffer, end),
};

}  // namespace shadermend::layer
