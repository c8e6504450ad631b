// Follows every command that binds or pushes descriptors.
#include "bindings/recording.hpp"
#include "commands/table.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {
namespace {

// Calls note(BoundSets&, const LayoutPointer&) for each bind point of `stages` that matters.
template <class Note>
void at_points(const Device& device, VkCommandBuffer commands, VkShaderStageFlags stages,
               VkPipelineLayout layout, Note note) {
  for (const BindPoint point : {kGraphicsPoint, kComputePoint, kRayPoint}) {
    if ((stages & kBindPointStages[point]) == 0 || !device.feed->follows(point)) continue;
    with_recording(device, commands, [&](Recording& recording) {
      note(recording.sets(point), device.feed->layout_for(layout));
    });
  }
}

void note_bind(const Device& device, VkCommandBuffer commands,
               const VkBindDescriptorSetsInfo& info) {
  at_points(
      device, commands, info.stageFlags, info.layout, [&](BoundSets& sets, const auto& layout) {
        sets.bind(layout, info.firstSet, array_of(info.pDescriptorSets, info.descriptorSetCount),
                  array_of(info.pDynamicOffsets, info.dynamicOffsetCount));
      });
}

void note_push(const Device& device, VkCommandBuffer commands,
               const VkPushDescriptorSetInfo& info) {
  at_points(
      device, commands, info.stageFlags, info.layout, [&](BoundSets& sets, const auto& layout) {
        for (const auto& write : array_of(info.pDescriptorWrites, info.descriptorWriteCount)) {
          sets.push(layout, info.set, write);
        }
      });
}

void note_template(const Device& device, VkCommandBuffer commands,
                   const VkPushDescriptorSetWithTemplateInfo& info) {
  const auto known = device.feed->templates.find(info.descriptorUpdateTemplate);
  if (!known) return;
  at_points(device, commands, known->pushed_stages, info.layout,
            [&](BoundSets& sets, const auto& layout) {
              for (const auto& entry : known->entries)
                sets.push(layout, info.set, entry, info.pData);
            });
}

void note_offsets(const Device& device, VkCommandBuffer commands,
                  const VkSetDescriptorBufferOffsetsInfoEXT& info) {
  at_points(
      device, commands, info.stageFlags, info.layout, [&](BoundSets& sets, const auto& layout) {
        for (std::uint32_t i = 0; i < info.setCount; ++i) {
          sets.set_offset(layout, info.firstSet + i, info.pBufferIndices[i], info.pOffsets[i]);
        }
      });
}

void note_samplers(const Device& device, VkCommandBuffer commands,
                   const VkBindDescriptorBufferEmbeddedSamplersInfoEXT& info) {
  at_points(device, commands, info.stageFlags, info.layout,
            [&](BoundSets& sets, const auto& layout) { sets.embed_samplers(layout, info.set); });
}

// The hook for a command of VK_KHR_maintenance6, whose structure the older commands fill in.
template <class Info, void (*Note)(const Device&, VkCommandBuffer, const Info&)>
void with_info(const Device& device, void(VKAPI_PTR* next)(VkCommandBuffer, const Info*),
               VkCommandBuffer commands, const Info* info) {
  Note(device, commands, *info);
  next(commands, info);
}

void bind_sets(const Device& device, PFN_vkCmdBindDescriptorSets next, VkCommandBuffer commands,
               VkPipelineBindPoint point, VkPipelineLayout layout, std::uint32_t first_set,
               std::uint32_t set_count, const VkDescriptorSet* sets, std::uint32_t offset_count,
               const std::uint32_t* offsets) {
  note_bind(
      device, commands,
      {{}, nullptr, stages_at(point), layout, first_set, set_count, sets, offset_count, offsets});
  next(commands, point, layout, first_set, set_count, sets, offset_count, offsets);
}

void push_set(const Device& device, PFN_vkCmdPushDescriptorSet next, VkCommandBuffer commands,
              VkPipelineBindPoint point, VkPipelineLayout layout, std::uint32_t set,
              std::uint32_t count, const VkWriteDescriptorSet* writes) {
  note_push(device, commands, {{}, nullptr, stages_at(point), layout, set, count, writes});
  next(commands, point, layout, set, count, writes);
}

void push_template(const Device& device, PFN_vkCmdPushDescriptorSetWithTemplate next,
                   VkCommandBuffer commands, VkDescriptorUpdateTemplate update,
                   VkPipelineLayout layout, std::uint32_t set, const void* data) {
  note_template(device, commands, {{}, nullptr, update, layout, set, data});
  next(commands, update, layout, set, data);
}

void set_offsets(const Device& device, PFN_vkCmdSetDescriptorBufferOffsetsEXT next,
                 VkCommandBuffer commands, VkPipelineBindPoint point, VkPipelineLayout layout,
                 std::uint32_t first_set, std::uint32_t count, const std::uint32_t* buffers,
                 const VkDeviceSize* offsets) {
  note_offsets(device, commands,
               {{}, nullptr, stages_at(point), layout, first_set, count, buffers, offsets});
  next(commands, point, layout, first_set, count, buffers, offsets);
}

void embed_samplers(const Device& device, PFN_vkCmdBindDescriptorBufferEmbeddedSamplersEXT next,
                    VkCommandBuffer commands, VkPipelineBindPoint point, VkPipelineLayout layout,
                    std::uint32_t set) {
  note_samplers(device, commands, {{}, nullptr, stages_at(point), layout, set});
  next(commands, point, layout, set);
}

void bind_buffers(const Device& device, PFN_vkCmdBindDescriptorBuffersEXT next,
                  VkCommandBuffer commands, std::uint32_t count,
                  const VkDescriptorBufferBindingInfoEXT* infos) {
  with_recording(device, commands, [&](Recording& recording) {
    recording.bind_descriptor_buffers(array_of(infos, count));
  });
  next(commands, count, infos);
}

VkResult create_template(const Device& device, PFN_vkCreateDescriptorUpdateTemplate next,
                         VkDevice handle, const VkDescriptorUpdateTemplateCreateInfo* info,
                         const VkAllocationCallbacks* allocator,
                         VkDescriptorUpdateTemplate* update) {
  const VkResult result = next(handle, info, allocator, update);
  const bool pushes = info->templateType == VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR;
  if (result != VK_SUCCESS || (!pushes && !device.feed->supplies(HostInput::BufferRanges)))
    return result;
  const auto entries = array_of(info->pDescriptorUpdateEntries, info->descriptorUpdateEntryCount);
  return track_or_destroy(
      device, *update, allocator, device.next.DestroyDescriptorUpdateTemplateKHR, [&] {
        HostFeed::UpdateTemplate kept{pushes ? stages_at(info->pipelineBindPoint) : 0,
                                      {entries.begin(), entries.end()}};
        device.feed->templates.add(*update,
                                   std::make_shared<HostFeed::UpdateTemplate>(std::move(kept)));
      });
}

void destroy_template(const Device& device, PFN_vkDestroyDescriptorUpdateTemplate next,
                      VkDevice handle, VkDescriptorUpdateTemplate update,
                      const VkAllocationCallbacks* allocator) {
  device.feed->templates.remove(update);
  next(handle, update, allocator);
}

}  // namespace

extern const DeviceHooks feed_descriptor_hooks{
    SHADERMEND_HOOK(vkCmdBindDescriptorSets, bind_sets),
    SHADERMEND_PROMOTED_HOOK(vkCreateDescriptorUpdateTemplate, KHR, create_template),
    SHADERMEND_PROMOTED_HOOK(vkDestroyDescriptorUpdateTemplate, KHR, destroy_template),
    SHADERMEND_PROMOTED_HOOK(vkCmdPushDescriptorSet, KHR, push_set),
    SHADERMEND_PROMOTED_HOOK(vkCmdPushDescriptorSetWithTemplate, KHR, push_template),
    SHADERMEND_PROMOTED_HOOK(vkCmdBindDescriptorSets2, KHR,
                             (with_info<VkBindDescriptorSetsInfo, note_bind>)),
    SHADERMEND_PROMOTED_HOOK(vkCmdPushDescriptorSet2, KHR,
                             (with_info<VkPushDescriptorSetInfo, note_push>)),
    SHADERMEND_PROMOTED_HOOK(vkCmdPushDescriptorSetWithTemplate2, KHR,
                             (with_info<VkPushDescriptorSetWithTemplateInfo, note_template>)),
};

extern const DeviceHooks feed_descriptor_buffer_hooks{
    SHADERMEND_HOOK(vkCmdBindDescriptorBuffersEXT, bind_buffers),
    SHADERMEND_HOOK(vkCmdSetDescriptorBufferOffsetsEXT, set_offsets),
    SHADERMEND_HOOK(vkCmdBindDescriptorBufferEmbeddedSamplersEXT, embed_samplers),
    SHADERMEND_HOOK(vkCmdSetDescriptorBufferOffsets2EXT,
                    (with_info<VkSetDescriptorBufferOffsetsInfoEXT, note_offsets>)),
    SHADERMEND_HOOK(vkCmdBindDescriptorBufferEmbeddedSamplers2EXT,
                    (with_info<VkBindDescriptorBufferEmbeddedSamplersInfoEXT, note_samplers>)),
};

}  // namespace shadermend::layer
