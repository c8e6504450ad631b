#include <algorithm>

#include "bindings/host_feed.hpp"
#include "commands/table.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {
namespace {

// Which of the device's limits the layer's set would break; empty if none.
std::string_view broken_limit(const PrivateLayout& layout) {
  const VkPhysicalDeviceLimits& limits = layout.feed.device.physical->properties.limits;
  const HostHeap& heap = layout.feed.heap;
  if (layout.sets.size() >= std::min(limits.maxBoundDescriptorSets, host_block::kMaxSets + 1)) {
    return "the pipeline layout has no free descriptor set";
  }
  if (layout.is_for_buffers) {
    // Each set may be in a buffer of its own, and push descriptors in one more.
    const auto& buffers = heap.buffer_limits();
    if (!heap.has_descriptor_buffers() ||
        layout.sets.size() + (buffers.bufferlessPushDescriptors ? 0 : 1) >=
            std::min(buffers.maxDescriptorBufferBindings,
                     buffers.maxResourceDescriptorBufferBindings)) {
      return "the device cannot bind another descriptor buffer";
    }
  }
  DescriptorTally sum;
  for (const auto& set : layout.sets) {
    if (set) sum.add(set->tally);
  }
  const bool adds_storage = heap.use().has_ranges && !layout.is_for_buffers;
  bool no_uniform = sum.total.uniform_buffers >= limits.maxDescriptorSetUniformBuffers ||
                    sum.dynamic_uniform_buffers >= limits.maxDescriptorSetUniformBuffersDynamic;
  bool no_storage = sum.total.storage_buffers >= limits.maxDescriptorSetStorageBuffers;
  for (std::size_t stage = 0; stage < sum.by_stage.size(); ++stage) {
    if ((heap.use().stages >> stage & 1) == 0) continue;
    const DescriptorTally::Counts& counts = sum.by_stage[stage];
    no_uniform |= counts.uniform_buffers >= limits.maxPerStageDescriptorUniformBuffers ||
                  counts.resources >= limits.maxPerStageResources;
    no_storage |= counts.storage_buffers >= limits.maxPerStageDescriptorStorageBuffers ||
                  counts.resources + 1 >= limits.maxPerStageResources;
  }
  if (no_uniform) return "the pipeline layout has no room for another uniform buffer";
  return adds_storage && no_storage ? "the pipeline layout has no room for another storage buffer"
                                    : "";
}

std::shared_ptr<PrivateLayout> create_private(const HostFeed& feed,
                                              const VkPipelineLayoutCreateInfo& info,
                                              bool for_buffers) {
  auto layout = std::make_shared<PrivateLayout>(feed, info, for_buffers);
  if (feed.supplied.empty()) return layout;
  const Device& device = feed.device;
  const VkAllocationCallbacks* allocator = device.allocator_or(nullptr);
  Arena arena(allocator);
  const VkPipelineLayoutCreateInfo own =
      layout->has_own_set() ? layout->with_own_set(arena, info) : info;
  VkPipelineLayout handle = VK_NULL_HANDLE;
  // Running out of memory is the only way in which this can fail.
  if (device.next.CreatePipelineLayout(device.handle, &own, allocator, &handle) != VK_SUCCESS) {
    throw std::bad_alloc();
  }
  layout->handle = handle;
  return layout;
}

VkResult create_set_layout(const Device& device, PFN_vkCreateDescriptorSetLayout next,
                           VkDevice handle, const VkDescriptorSetLayoutCreateInfo* info,
                           const VkAllocationCallbacks* allocator, VkDescriptorSetLayout* layout) {
  const VkResult result = next(handle, info, allocator, layout);
  if (result != VK_SUCCESS) return result;
  return track_or_destroy(device, *layout, allocator, device.next.DestroyDescriptorSetLayout, [&] {
    device.feed->set_layouts.add(
        *layout, std::make_shared<SetLayout>(*info, device.feed->describes_bindings));
  });
}

void destroy_set_layout(const Device& device, PFN_vkDestroyDescriptorSetLayout next,
                        VkDevice handle, VkDescriptorSetLayout layout,
                        const VkAllocationCallbacks* allocator) {
  device.feed->set_layouts.remove(layout);
  next(handle, layout, allocator);
}

// The private one is made now, since the set layouts may be gone when a pipeline needs it.
VkResult create_layout(const Device& device, PFN_vkCreatePipelineLayout next, VkDevice handle,
                       const VkPipelineLayoutCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkPipelineLayout* layout) {
  const VkResult result = next(handle, info, allocator, layout);
  if (result != VK_SUCCESS) return result;
  return track_or_destroy(device, *layout, allocator, device.next.DestroyPipelineLayout, [&] {
    device.feed->layouts.add(handle_bits(*layout), PrivateLayout::create(*device.feed, *info));
  });
}

void destroy_layout(const Device& device, PFN_vkDestroyPipelineLayout next, VkDevice handle,
                    VkPipelineLayout layout, const VkAllocationCallbacks* allocator) {
  device.feed->layouts.remove(handle_bits(layout));
  next(handle, layout, allocator);
}

}  // namespace

PrivateLayout::PrivateLayout(const HostFeed& owner, const VkPipelineLayoutCreateInfo& info,
                             bool for_buffers)
    : feed(owner),
      host{.own_set = info.setLayoutCount, .refusals = owner.refusals},
      is_for_buffers(for_buffers),
      has_independent_sets((info.flags & VK_PIPELINE_LAYOUT_CREATE_INDEPENDENT_SETS_BIT_EXT) != 0) {
  std::uint64_t transient = 0;
  for (VkDescriptorSetLayout each : array_of(info.pSetLayouts, info.setLayoutCount)) {
    const auto& set = sets.emplace_back(feed.set_layouts.find(each));
    if (!set) continue;
    is_for_buffers |= set->is_for_buffers;
    transient += set->transient;
    for (const DescriptorBinding& binding : set->bindings) {
      bindings.emplace_back(binding).set = static_cast<Word>(sets.size() - 1);
    }
  }
  host.bindings = bindings;

  if (is_for_buffers) {
    host.refusals.add(kSetInputs,
                      "the layer cannot see what a descriptor buffer holds (a rule can hide "
                      "VK_EXT_descriptor_buffer)");
  }
  if (transient > kMostTransientRanges) {
    host.refusals.add({HostInput::BufferRanges},
                      "the layout has more than 1,024 dynamic or pushed storage buffers");
  }
  if (feed.has_descriptor_heaps && sets.empty()) {
    host.refusals.add(HostInputs::all(), "a descriptor set would disturb the descriptor heaps");
  }
  if (has_own_set()) host.refusals.add(HostInputs::all(), broken_limit(*this));
}

PrivateLayout::~PrivateLayout() {
  if (handle == VK_NULL_HANDLE) return;
  feed.device.next.DestroyPipelineLayout(feed.device.handle, handle,
                                         feed.device.allocator_or(nullptr));
}

VkPipelineLayoutCreateInfo PrivateLayout::with_own_set(Arena& arena,
                                                       VkPipelineLayoutCreateInfo info) const {
  VkDescriptorSetLayout* all = arena.copy_array(info.pSetLayouts, info.setLayoutCount, 1);
  all[info.setLayoutCount++] = feed.heap.set_layout(is_for_buffers);
  info.pSetLayouts = all;
  return info;
}

LayoutPointer PrivateLayout::create(const HostFeed& feed, const VkPipelineLayoutCreateInfo& info) {
  const std::shared_ptr<PrivateLayout> layout = create_private(feed, info, false);
  const auto is_null = [](const auto& set) { return set == nullptr; };
  if (feed.heap.device_has_descriptor_buffers() && std::ranges::all_of(layout->sets, is_null)) {
    layout->for_buffers_too = create_private(feed, info, true);
  }
  return layout;
}

extern const DeviceHooks feed_layout_hooks{
    SHADERMEND_HOOK(vkCreateDescriptorSetLayout, create_set_layout),
    SHADERMEND_HOOK(vkDestroyDescriptorSetLayout, destroy_set_layout),
    SHADERMEND_HOOK(vkCreatePipelineLayout, create_layout),
    SHADERMEND_HOOK(vkDestroyPipelineLayout, destroy_layout),
};

}  // namespace shadermend::layer
