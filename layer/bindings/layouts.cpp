#include "bindings/workgroup_count.hpp"
#include "commands/table.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {
namespace {

DescriptorTally tally_of(const VkDescriptorSetLayoutCreateInfo& info) {
  DescriptorTally tally;
  // Such sets have limits of their own, which are far higher but for dynamic buffers. They have
  // none.
  if (info.flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT) return tally;
  for (const auto& binding : array_of(info.pBindings, info.bindingCount)) {
    const VkDescriptorType type = binding.descriptorType;
    const bool dynamic = type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
    const bool uniform = dynamic || type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    const bool compute = (binding.stageFlags & VK_SHADER_STAGE_COMPUTE_BIT) != 0;
    if (dynamic) tally.dynamic_uniform_buffers += binding.descriptorCount;
    if (uniform) tally.uniform_buffers += binding.descriptorCount;
    if (uniform && compute) tally.compute_uniform_buffers += binding.descriptorCount;
    if (compute && type != VK_DESCRIPTOR_TYPE_SAMPLER &&
        type != VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) {
      tally.compute_resources += binding.descriptorCount;
    }
  }
  return tally;
}

VkResult create_set_layout(const Device& device, PFN_vkCreateDescriptorSetLayout next,
                           VkDevice handle, const VkDescriptorSetLayoutCreateInfo* info,
                           const VkAllocationCallbacks* allocator, VkDescriptorSetLayout* layout) {
  const VkResult result = next(handle, info, allocator, layout);
  if (result != VK_SUCCESS) return result;
  return track_or_destroy(device, *layout, allocator, device.next.DestroyDescriptorSetLayout, [&] {
    device.counts->set_layouts.add(*layout, std::make_shared<DescriptorTally>(tally_of(*info)));
  });
}

void destroy_set_layout(const Device& device, PFN_vkDestroyDescriptorSetLayout next,
                        VkDevice handle, VkDescriptorSetLayout layout,
                        const VkAllocationCallbacks* allocator) {
  device.counts->set_layouts.remove(layout);
  next(handle, layout, allocator);
}

// The private one is made now, since the set layouts may be gone when a pipeline needs it.
VkResult create_layout(const Device& device, PFN_vkCreatePipelineLayout next, VkDevice handle,
                       const VkPipelineLayoutCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkPipelineLayout* layout) {
  const VkResult result = next(handle, info, allocator, layout);
  if (result != VK_SUCCESS) return result;
  return track_or_destroy(device, *layout, allocator, device.next.DestroyPipelineLayout, [&] {
    device.counts->layouts.add(*layout, device.counts->make_layout(*info));
  });
}

void destroy_layout(const Device& device, PFN_vkDestroyPipelineLayout next, VkDevice handle,
                    VkPipelineLayout layout, const VkAllocationCallbacks* allocator) {
  device.counts->layouts.remove(layout);
  next(handle, layout, allocator);
}

}  // namespace

PrivateLayout::~PrivateLayout() {
  if (handle == VK_NULL_HANDLE) return;
  device.next.DestroyPipelineLayout(device.handle, handle, device.allocator_or(nullptr));
}

FreeSet WorkgroupCountState::free_set_in(const VkPipelineLayoutCreateInfo& info) const {
  const VkPhysicalDeviceLimits& limits = device_.physical->properties.limits;
  if (info.setLayoutCount >= limits.maxBoundDescriptorSets) {
    return {.refusal = "the pipeline layout has no free descriptor set"};
  }
  DescriptorTally sum;
  for (VkDescriptorSetLayout layout : array_of(info.pSetLayouts, info.setLayoutCount)) {
    const auto tally = set_layouts.find(layout);
    if (!tally) continue;
    sum.uniform_buffers += tally->uniform_buffers;
    sum.dynamic_uniform_buffers += tally->dynamic_uniform_buffers;
    sum.compute_uniform_buffers += tally->compute_uniform_buffers;
    sum.compute_resources += tally->compute_resources;
  }
  if (sum.uniform_buffers >= limits.maxDescriptorSetUniformBuffers ||
      sum.dynamic_uniform_buffers >= limits.maxDescriptorSetUniformBuffersDynamic ||
      sum.compute_uniform_buffers >= limits.maxPerStageDescriptorUniformBuffers ||
      sum.compute_resources >= limits.maxPerStageResources) {
    return {.refusal = "the pipeline layout has no room for another uniform buffer"};
  }
  return {.count_set = info.setLayoutCount};
}

VkPipelineLayoutCreateInfo WorkgroupCountState::with_count_set(
    Arena& arena, VkPipelineLayoutCreateInfo info) const {
  VkDescriptorSetLayout* sets = arena.copy_array(info.pSetLayouts, info.setLayoutCount, 1);
  sets[info.setLayoutCount++] = slots.set_layout();
  info.pSetLayouts = sets;
  return info;
}

LayoutPointer WorkgroupCountState::make_layout(const VkPipelineLayoutCreateInfo& info) const {
  auto layout = std::make_shared<PrivateLayout>(device_, free_set_in(info));
  const VkAllocationCallbacks* allocator = device_.allocator_or(nullptr);
  Arena arena(allocator);
  const VkPipelineLayoutCreateInfo own =
      layout->free_set.count_set ? with_count_set(arena, info) : info;
  VkPipelineLayout handle = VK_NULL_HANDLE;
  // Running out of memory is the only way in which this can fail.
  if (device_.next.CreatePipelineLayout(device_.handle, &own, allocator, &handle) != VK_SUCCESS) {
    throw std::bad_alloc();
  }
  layout->handle = handle;
  return layout;
}

extern const DeviceHooks count_layout_hooks{
    SHADERMEND_HOOK(vkCreateDescriptorSetLayout, create_set_layout),
    SHADERMEND_HOOK(vkDestroyDescriptorSetLayout, destroy_set_layout),
    SHADERMEND_HOOK(vkCreatePipelineLayout, create_layout),
    SHADERMEND_HOOK(vkDestroyPipelineLayout, destroy_layout),
};

}  // namespace shadermend::layer
