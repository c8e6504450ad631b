// Follows the life and the updates of descriptor sets.
#include "bindings/set_contents.hpp"

#include <algorithm>
#include <cstring>

#include "commands/table.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {
namespace {

void forget_sets(HostFeed& feed, VkDescriptorPool pool) {
  const auto members = feed.descriptor_pools.find(pool);
  if (!members) return;
  for (VkDescriptorSet set : *members) feed.sets.remove(set);
  members->clear();
}

void forget_sets(HostFeed& feed, VkDescriptorPool pool, std::span<const VkDescriptorSet> sets) {
  const auto members = feed.descriptor_pools.find(pool);
  for (VkDescriptorSet set : sets) {
    if (members && members->erase(set) != 0) feed.sets.remove(set);
  }
}

void track_sets(HostFeed& feed, const VkDescriptorSetAllocateInfo& info,
                const VkDescriptorSet* sets) {
  const auto* counts = find_in_chain<VkDescriptorSetVariableDescriptorCountAllocateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO);
  for (std::uint32_t i = 0; i < info.descriptorSetCount; ++i) {
    auto layout = feed.set_layouts.find(info.pSetLayouts[i]);
    if (!layout || !layout->has_inputs()) continue;
    const Word count =
        counts != nullptr && i < counts->descriptorSetCount ? counts->pDescriptorCounts[i] : 0;
    auto contents = std::make_shared<SetContents>(feed, std::move(layout), count);
    members_of(feed.descriptor_pools, info.descriptorPool)->insert(sets[i]);
    feed.sets.add(sets[i], std::move(contents));
  }
}

VkResult allocate_sets(const Device& device, PFN_vkAllocateDescriptorSets next, VkDevice handle,
                       const VkDescriptorSetAllocateInfo* info, VkDescriptorSet* sets) {
  const VkResult result = next(handle, info, sets);
  if (result != VK_SUCCESS) return result;
  try {
    track_sets(*device.feed, *info, sets);
    return VK_SUCCESS;
  } catch (const std::bad_alloc&) {
    // The pool may not allow freeing them, so they stay in it until it is reset.
    forget_sets(*device.feed, info->descriptorPool, array_of(sets, info->descriptorSetCount));
    std::fill_n(sets, info->descriptorSetCount, VkDescriptorSet{});
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  }
}

VkResult free_sets(const Device& device, PFN_vkFreeDescriptorSets next, VkDevice handle,
                   VkDescriptorPool pool, std::uint32_t count, const VkDescriptorSet* sets) {
  forget_sets(*device.feed, pool, array_of(sets, count));
  return next(handle, pool, count, sets);
}

VkResult reset_descriptor_pool(const Device& device, PFN_vkResetDescriptorPool next,
                               VkDevice handle, VkDescriptorPool pool,
                               VkDescriptorPoolResetFlags flags) {
  forget_sets(*device.feed, pool);
  return next(handle, pool, flags);
}

void destroy_descriptor_pool(const Device& device, PFN_vkDestroyDescriptorPool next,
                             VkDevice handle, VkDescriptorPool pool,
                             const VkAllocationCallbacks* allocator) {
  forget_sets(*device.feed, pool);
  device.feed->descriptor_pools.remove(pool);
  next(handle, pool, allocator);
}

bool is_storage_buffer(VkDescriptorType type) {
  return type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER ||
         type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}

void update_sets(const Device& device, PFN_vkUpdateDescriptorSets next, VkDevice handle,
                 std::uint32_t write_count, const VkWriteDescriptorSet* writes,
                 std::uint32_t copy_count, const VkCopyDescriptorSet* copies) {
  const auto& sets = device.feed->sets;
  for (const VkWriteDescriptorSet& write : array_of(writes, write_count)) {
    if (const auto set =
            is_storage_buffer(write.descriptorType) ? sets.find(write.dstSet) : nullptr) {
      set->write({write.dstBinding, write.dstArrayElement, write.descriptorCount,
                  write.descriptorType, 0, sizeof(VkDescriptorBufferInfo)},
                 write.pBufferInfo);
    }
  }
  for (const VkCopyDescriptorSet& copy : array_of(copies, copy_count)) {
    const auto target = sets.find(copy.dstSet);
    if (const auto source = target ? sets.find(copy.srcSet) : nullptr) target->copy(*source, copy);
  }
  next(handle, write_count, writes, copy_count, copies);
}

void update_by_template(const Device& device, PFN_vkUpdateDescriptorSetWithTemplate next,
                        VkDevice handle, VkDescriptorSet set, VkDescriptorUpdateTemplate update,
                        const void* data) {
  const auto contents = device.feed->sets.find(set);
  if (const auto known = contents ? device.feed->templates.find(update) : nullptr) {
    for (const VkDescriptorUpdateTemplateEntry& entry : known->entries) {
      if (is_storage_buffer(entry.descriptorType)) contents->write(entry, data);
    }
  }
  next(handle, set, update, data);
}

}  // namespace

BufferRange BufferRange::of(const HostFeed& feed, const VkDescriptorBufferInfo& descriptor) {
  if (descriptor.buffer == VK_NULL_HANDLE) return {};
  const auto size = feed.buffer_sizes.find(descriptor.buffer);
  const VkDeviceSize to_end = size ? *size - std::min(*size, descriptor.offset) : 0;
  return {descriptor.range, to_end};
}

Word BufferRange::after(std::uint32_t dynamic_offset) const {
  const VkDeviceSize left = to_end - std::min<VkDeviceSize>(to_end, dynamic_offset);
  return static_cast<Word>(std::min({range, left, VkDeviceSize{~Word{0}}}));
}

VkDescriptorBufferInfo buffer_descriptor(const VkDescriptorUpdateTemplateEntry& where,
                                         const void* data, std::size_t index) {
  VkDescriptorBufferInfo descriptor;
  std::memcpy(&descriptor,
              static_cast<const std::byte*>(data) + where.offset + index * where.stride,
              sizeof descriptor);
  return descriptor;
}

SetContents::SetContents(HostFeed& feed, std::shared_ptr<const SetLayout> layout,
                         Word variable_count)
    : feed_(feed), layout_(std::move(layout)), variable_count_(variable_count) {
  if (!feed.supplies(HostInput::BufferRanges)) return;
  dynamic_.resize(layout_->offset_places.size());
  stored_ = layout_->stored;
  if (layout_->has_variable_count() && layout_->bindings.back().ranges == Ranges::Stored) {
    // A clamped index into an empty array is 0.
    stored_ = std::uint64_t{layout_->bindings.back().first_range} + std::max(variable_count, 1U);
  }
  if (stored_ == 0) return;
  table_ = feed.heap.allocate(stored_ * sizeof(Word));
  feed.heap.clear(table_.offset, static_cast<std::uint32_t>(stored_ * sizeof(Word)));
}

SetContents::Run SetContents::run_of(Word binding, Word element, Word count) const {
  const DescriptorBinding* found = layout_->find(binding);
  if (found == nullptr || found->ranges == Ranges::None) return {};
  const std::uint64_t size = found->ranges == Ranges::Stored ? stored_ : dynamic_.size();
  const std::uint64_t first = std::min(size, std::uint64_t{found->first_range} + element);
  return {found->ranges, static_cast<Word>(first),
          static_cast<Word>(std::min<std::uint64_t>(count, size - first))};
}

void SetContents::write(const VkDescriptorUpdateTemplateEntry& where, const void* data) {
  const Run run = run_of(where.dstBinding, where.dstArrayElement, where.descriptorCount);
  for (Word i = 0; i < run.count; ++i) {
    const BufferRange range = BufferRange::of(feed_, buffer_descriptor(where, data, i));
    if (run.kind == Ranges::Transient) {
      dynamic_[run.first + i] = range;
    } else {
      feed_.heap.write(offset_of(run.first + i), std::array{range.after(0)});
    }
  }
}

void SetContents::copy(const SetContents& source, const VkCopyDescriptorSet& where) {
  const Run from = source.run_of(where.srcBinding, where.srcArrayElement, where.descriptorCount);
  const Run to = run_of(where.dstBinding, where.dstArrayElement, from.count);
  if (to.count == 0 || to.kind != from.kind) return;
  if (to.kind == Ranges::Transient) {
    std::memmove(&dynamic_[to.first], &source.dynamic_[from.first], to.count * sizeof(BufferRange));
  } else {
    feed_.heap.copy(offset_of(to.first), source.offset_of(from.first),
                    to.count * Word{sizeof(Word)});
  }
}

extern const DeviceHooks feed_set_hooks{
    SHADERMEND_HOOK(vkAllocateDescriptorSets, allocate_sets),
    SHADERMEND_HOOK(vkFreeDescriptorSets, free_sets),
    SHADERMEND_HOOK(vkResetDescriptorPool, reset_descriptor_pool),
    SHADERMEND_HOOK(vkDestroyDescriptorPool, destroy_descriptor_pool),
};

extern const DeviceHooks feed_update_hooks{
    SHADERMEND_HOOK(vkUpdateDescriptorSets, update_sets),
    SHADERMEND_PROMOTED_HOOK(vkUpdateDescriptorSetWithTemplate, KHR, update_by_template),
};

}  // namespace shadermend::layer
