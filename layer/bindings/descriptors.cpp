// Follows every command that binds or pushes compute descriptors.
#include "bindings/recording.hpp"
#include "dispatch/hooks.hpp"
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

VKAPI_ATTR void VKAPI_CALL bind_sets(VkCommandBuffer commands, VkPipelineBindPoint point,
                                     VkPipelineLayout layout, std::uint32_t first_set,
                                     std::uint32_t set_count, const VkDescriptorSet* sets,
                                     std::uint32_t offset_count, const std::uint32_t* offsets) {
  const Device& device = devices.at(commands);
  if (point == VK_PIPELINE_BIND_POINT_COMPUTE) {
    note_bind(device, commands, layout, first_set, array_of(sets, set_count),
              array_of(offsets, offset_count));
  }
  device.next.CmdBindDescriptorSets(commands, point, layout, first_set, set_count, sets,
                                    offset_count, offsets);
}

VKAPI_ATTR void VKAPI_CALL push_set(VkCommandBuffer commands, VkPipelineBindPoint point,
                                    VkPipelineLayout layout, std::uint32_t set, std::uint32_t count,
                                    const VkWriteDescriptorSet* writes) {
  const Device& device = devices.at(commands);
  if (point == VK_PIPELINE_BIND_POINT_COMPUTE) {
    note_push(device, commands, layout, set, array_of(writes, count));
  }
  device.next.CmdPushDescriptorSetKHR(commands, point, layout, set, count, writes);
}

VKAPI_ATTR void VKAPI_CALL push_template(VkCommandBuffer commands,
                                         VkDescriptorUpdateTemplate update, VkPipelineLayout layout,
                                         std::uint32_t set, const void* data) {
  const Device& device = devices.at(commands);
  note_template(device, commands, update, layout, set, data);
  device.next.CmdPushDescriptorSetWithTemplateKHR(commands, update, layout, set, data);
}

VKAPI_ATTR void VKAPI_CALL bind_sets2(VkCommandBuffer commands,
                                      const VkBindDescriptorSetsInfoKHR* info) {
  const Device& device = devices.at(commands);
  if (info->stageFlags & VK_SHADER_STAGE_COMPUTE_BIT) {
    note_bind(device, commands, info->layout, info->firstSet,
              array_of(info->pDescriptorSets, info->descriptorSetCount),
              array_of(info->pDynamicOffsets, info->dynamicOffsetCount));
  }
  device.next.CmdBindDescriptorSets2KHR(commands, info);
}

VKAPI_ATTR void VKAPI_CALL push_set2(VkCommandBuffer commands,
                                     const VkPushDescriptorSetInfoKHR* info) {
  const Device& device = devices.at(commands);
  if (info->stageFlags & VK_SHADER_STAGE_COMPUTE_BIT) {
    note_push(device, commands, info->layout, info->set,
              array_of(info->pDescriptorWrites, info->descriptorWriteCount));
  }
  device.next.CmdPushDescriptorSet2KHR(commands, info);
}

VKAPI_ATTR void VKAPI_CALL push_template2(VkCommandBuffer commands,
                                          const VkPushDescriptorSetWithTemplateInfoKHR* info) {
  const Device& device = devices.at(commands);
  note_template(device, commands, info->descriptorUpdateTemplate, info->layout, info->set,
                info->pData);
  device.next.CmdPushDescriptorSetWithTemplate2KHR(commands, info);
}

VKAPI_ATTR VkResult VKAPI_CALL create_template(VkDevice handle,
                                               const VkDescriptorUpdateTemplateCreateInfo* info,
                                               const VkAllocationCallbacks* allocator,
                                               VkDescriptorUpdateTemplate* update) {
  const Device& device = devices.at(handle);
  const VkResult result =
      device.next.CreateDescriptorUpdateTemplateKHR(handle, info, allocator, update);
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

VKAPI_ATTR void VKAPI_CALL destroy_template(VkDevice handle, VkDescriptorUpdateTemplate update,
                                            const VkAllocationCallbacks* allocator) {
  const Device& device = devices.at(handle);
  device.counts->push_templates.remove(update);
  device.next.DestroyDescriptorUpdateTemplateKHR(handle, update, allocator);
}

}  // namespace

PFN_vkVoidFunction count_descriptor_hook(std::string_view name) {
  SHADERMEND_HOOK(vkCmdBindDescriptorSets, bind_sets);
  SHADERMEND_PROMOTED_HOOK(vkCreateDescriptorUpdateTemplate, create_template);
  SHADERMEND_PROMOTED_HOOK(vkDestroyDescriptorUpdateTemplate, destroy_template);
  SHADERMEND_PROMOTED_HOOK(vkCmdPushDescriptorSet, push_set);
  SHADERMEND_PROMOTED_HOOK(vkCmdPushDescriptorSetWithTemplate, push_template);
  SHADERMEND_PROMOTED_HOOK(vkCmdBindDescriptorSets2, bind_sets2);
  SHADERMEND_PROMOTED_HOOK(vkCmdPushDescriptorSet2, push_set2);
  SHADERMEND_PROMOTED_HOOK(vkCmdPushDescriptorSetWithTemplate2, push_template2);
  return nullptr;
}

}  // namespace shadermend::layer
