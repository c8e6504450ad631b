// Follows every command that binds or pushes compute descriptors.
#include "bindings/recording.hpp"
#include "commands/table.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {
namespace {

void note_bind(const Device& device, VkCommandBuffer commands, VkPipelineLayout layout,
               std::uint32_t first_set, std::span<const VkDescriptorSet> sets,
               std::span<const std::uint32_t> offsets) {
  with_recording(device, commands, [&](Recording& recording) {
    recording.bound_sets.bind(device.counts->layouts.find(layout), first_set, sets, offsets);
  });
}

void note_push(const Device& device, VkCommandBuffer commands, VkPipelineLayout layout,
               std::uint32_t set, std::span<const VkWriteDescriptorSet> writes) {
  with_recording(device, commands, [&](Recording& recording) {
    const LayoutPointer own = device.counts->layouts.find(layout);
    for (const VkWriteDescriptorSet& write : writes) recording.bound_sets.push(own, set, write);
  });
}

void note_template(const Device& device, VkCommandBuffer commands,
                   VkDescriptorUpdateTemplate update, VkPipelineLayout layout, std::uint32_t set,
                   const void* data) {
  const auto entries = device.counts->push_templates.find(update);
  if (!entries) return;
  with_recording(device, commands, [&](Recording& recording) {
    const LayoutPointer own = device.counts->layouts.find(layout);
    for (const auto& entry : *entries) recording.bound_sets.push(own, set, entry, data);
  });
}

void bind_sets(const Device& device, PFN_vkCmdBindDescriptorSets next, VkCommandBuffer commands,
               VkPipelineBindPoint point, VkPipelineLayout layout, std::uint32_t first_set,
               std::uint32_t set_count, const VkDescriptorSet* sets, std::uint32_t offset_count,
               const std::uint32_t* offsets) {
  if (point == VK_PIPELINE_BIND_POINT_COMPUTE) {
    note_bind(device, commands, layout, first_set, array_of(sets, set_count),
              array_of(offsets, offset_count));
  }
  next(commands, point, layout, first_set, set_count, sets, offset_count, offsets);
}

void push_set(const Device& device, PFN_vkCmdPushDescriptorSet next, VkCommandBuffer commands,
              VkPipelineBindPoint point, VkPipelineLayout layout, std::uint32_t set,
              std::uint32_t count, const VkWriteDescriptorSet* writes) {
  if (point == VK_PIPELINE_BIND_POINT_COMPUTE) {
    note_push(device, commands, layout, set, array_of(writes, count));
  }
  next(commands, point, layout, set, count, writes);
}

void push_template(const Device& device, PFN_vkCmdPushDescriptorSetWithTemplate next,
                   VkCommandBuffer commands, VkDescriptorUpdateTemplate update,
                   VkPipelineLayout layout, std::uint32_t set, const void* data) {
  note_template(device, commands, update, layout, set, data);
  next(commands, update, layout, set, data);
}

void bind_sets2(const Device& device, PFN_vkCmdBindDescriptorSets2 next, VkCommandBuffer commands,
                const VkBindDescriptorSetsInfoKHR* info) {
  if (info->stageFlags & VK_SHADER_STAGE_COMPUTE_BIT) {
    note_bind(device, commands, info->layout, info->firstSet,
              array_of(info->pDescriptorSets, info->descriptorSetCount),
              array_of(info->pDynamicOffsets, info->dynamicOffsetCount));
  }
  next(commands, info);
}

void push_set2(const Device& device, PFN_vkCmdPushDescriptorSet2 next, VkCommandBuffer commands,
               const VkPushDescriptorSetInfoKHR* info) {
  if (info->stageFlags & VK_SHADER_STAGE_COMPUTE_BIT) {
    note_push(device, commands, info->layout, info->set,
              array_of(info->pDescriptorWrites, info->descriptorWriteCount));
  }
  next(commands, info);
}

void push_template2(const Device& device, PFN_vkCmdPushDescriptorSetWithTemplate2 next,
                    VkCommandBuffer commands, const VkPushDescriptorSetWithTemplateInfoKHR* info) {
  note_template(device, commands, info->descriptorUpdateTemplate, info->layout, info->set,
                info->pData);
  next(commands, info);
}

VkResult create_template(const Device& device, PFN_vkCreateDescriptorUpdateTemplate next,
                         VkDevice handle, const VkDescriptorUpdateTemplateCreateInfo* info,
                         const VkAllocationCallbacks* allocator,
                         VkDescriptorUpdateTemplate* update) {
  const VkResult result = next(handle, info, allocator, update);
  if (result != VK_SUCCESS ||
      info->templateType != VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR ||
      info->pipelineBindPoint != VK_PIPELINE_BIND_POINT_COMPUTE) {
    return result;
  }
  const auto entries = array_of(info->pDescriptorUpdateEntries, info->descriptorUpdateEntryCount);
  return track_or_destroy(device, *update, allocator,
                          device.next.DestroyDescriptorUpdateTemplateKHR, [&] {
                            using Entries = std::vector<VkDescriptorUpdateTemplateEntry>;
                            device.counts->push_templates.add(
                                *update, std::make_shared<Entries>(entries.begin(), entries.end()));
                          });
}

void destroy_template(const Device& device, PFN_vkDestroyDescriptorUpdateTemplate next,
                      VkDevice handle, VkDescriptorUpdateTemplate update,
                      const VkAllocationCallbacks* allocator) {
  device.counts->push_templates.remove(update);
  next(handle, update, allocator);
}

}  // namespace

extern const DeviceHooks count_descriptor_hooks{
    SHADERMEND_HOOK(vkCmdBindDescriptorSets, bind_sets),
    SHADERMEND_PROMOTED_HOOK(vkCreateDescriptorUpdateTemplate, KHR, create_template),
    SHADERMEND_PROMOTED_HOOK(vkDestroyDescriptorUpdateTemplate, KHR, destroy_template),
    SHADERMEND_PROMOTED_HOOK(vkCmdPushDescriptorSet, KHR, push_set),
    SHADERMEND_PROMOTED_HOOK(vkCmdPushDescriptorSetWithTemplate, KHR, push_template),
    SHADERMEND_PROMOTED_HOOK(vkCmdBindDescriptorSets2, KHR, bind_sets2),
    SHADERMEND_PROMOTED_HOOK(vkCmdPushDescriptorSet2, KHR, push_set2),
    SHADERMEND_PROMOTED_HOOK(vkCmdPushDescriptorSetWithTemplate2, KHR, push_template2),
};

}  // namespace shadermend::layer
