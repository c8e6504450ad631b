// Supplies NumWorkgroups to patched compute shaders, in a descriptor set after the application's.
#pragma once

#include <unordered_set>

#include "bindings/private_layout.hpp"
#include "bindings/slots.hpp"

namespace shadermend::layer {

class Recording;

// Why the layer cannot supply counts on such a device; empty if it can.
std::string_view why_no_workgroup_count(const VkDeviceCreateInfo& info);

// One device's state.
class WorkgroupCountState {
 public:
  WorkgroupCountState(const Device& device, const VkDeviceCreateInfo& info)
      : slots(device, info), device_(device) {}

  FreeSet free_set_in(const VkPipelineLayoutCreateInfo& info) const;
  // Both throw std::bad_alloc.
  VkPipelineLayoutCreateInfo with_count_set(Arena& arena, VkPipelineLayoutCreateInfo info) const;
  LayoutPointer make_layout(const VkPipelineLayoutCreateInfo& info) const;

  // Command buffers whose bound compute shader reads the count. All that other dispatches look at.
  HandleFilter counting;
  SlotPool slots;

  HandleMap<VkDescriptorSetLayout, const DescriptorTally> set_layouts;
  HandleMap<VkPipelineLayout, const PrivateLayout> layouts;
  // Only those that read the count.
  HandleMap<VkPipeline, const PrivateLayout> pipelines;
  HandleMap<std::uint64_t, const PrivateLayout> shaders;
  // Only those that push compute descriptors.
  HandleMap<VkDescriptorUpdateTemplate, const std::vector<VkDescriptorUpdateTemplateEntry>>
      push_templates;
  // The application keeps two threads from using a pool at once, so its set needs no lock.
  HandleMap<VkCommandPool, std::unordered_set<VkCommandBuffer>> pools;
  HandleMap<VkCommandBuffer, Recording> recordings;

 private:
  const Device& device_;
};

// An object that the layer cannot keep track of is not safe to hand out.
template <class Handle, class Destroy, class Track>
VkResult track_or_destroy(const Device& device, Handle& object,
                          const VkAllocationCallbacks* allocator, Destroy destroy, Track track) {
  try {
    track();
    return VK_SUCCESS;
  } catch (const std::bad_alloc&) {
    destroy(device.handle, object, allocator);
    object = VK_NULL_HANDLE;
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  }
}

}  // namespace shadermend::layer
