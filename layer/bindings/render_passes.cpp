// Render passes: their areas, and the barriers that let task and mesh shaders read the arguments of
// indirect draws.
#include "bindings/recording.hpp"
#include "commands/table.hpp"

namespace shadermend::layer {
namespace {

// The application makes its arguments visible only to indirect commands, and waits only for those
// before it writes them again. No barrier can stand in a render pass, and its draws are not known
// as it begins, so every pass gets both.
void make_arguments_visible(const Device& device, VkCommandBuffer commands) {
  if (!device.feed->has_mesh_reader) return;
  const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                               VK_ACCESS_MEMORY_WRITE_BIT, VK_ACCESS_SHADER_READ_BIT};
  device.next.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                 VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT, 0, 1, &memory, 0, nullptr, 0,
                                 nullptr);
}

void await_reads_of_arguments(const Device& device, VkCommandBuffer commands) {
  if (!device.feed->has_mesh_reader) return;
  device.next.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT,
                                 VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 0,
                                 nullptr);
}

void enter_pass(const Device& device, VkCommandBuffer commands, const VkRect2D& area,
                VkRenderingFlags flags) {
  with_recording(device, commands, [&](Recording& recording) {
    recording.set_render_bottom(static_cast<Word>(area.offset.y) + area.extent.height);
    recording.suspends_rendering = (flags & VK_RENDERING_SUSPENDING_BIT) != 0;
  });
  if ((flags & VK_RENDERING_RESUMING_BIT) == 0) make_arguments_visible(device, commands);
}

template <class Contents>
void begin_pass(const Device& device,
                void(VKAPI_PTR* next)(VkCommandBuffer, const VkRenderPassBeginInfo*, Contents),
                VkCommandBuffer commands, const VkRenderPassBeginInfo* info, Contents contents) {
  enter_pass(device, commands, info->renderArea, 0);
  next(commands, info, contents);
}

void begin_rendering(const Device& device, PFN_vkCmdBeginRendering next, VkCommandBuffer commands,
                     const VkRenderingInfo* info) {
  enter_pass(device, commands, info->renderArea, info->flags);
  next(commands, info);
}

void leave_pass(const Device& device, VkCommandBuffer commands) {
  with_recording(device, commands, [&](const Recording& recording) {
    if (!recording.suspends_rendering) await_reads_of_arguments(device, commands);
  });
}

void end_pass(const Device& device, PFN_vkCmdEndRenderPass next, VkCommandBuffer commands) {
  next(commands);
  leave_pass(device, commands);
}

void end_pass2(const Device& device, PFN_vkCmdEndRenderPass2 next, VkCommandBuffer commands,
               const VkSubpassEndInfo* info) {
  next(commands, info);
  leave_pass(device, commands);
}

// For two commands that are newer than the headers of the build.
using EndNewerRendering = void(VKAPI_PTR*)(VkCommandBuffer, const void*);

void end_newer_rendering(const Device& device, EndNewerRendering next, VkCommandBuffer commands,
                         const void* info) {
  next(commands, info);
  leave_pass(device, commands);
}

}  // namespace

extern const DeviceHooks feed_render_pass_hooks{
    SHADERMEND_HOOK(vkCmdBeginRenderPass, begin_pass<VkSubpassContents>),
    SHADERMEND_PROMOTED_HOOK(vkCmdBeginRenderPass2, KHR, begin_pass<const VkSubpassBeginInfo*>),
    SHADERMEND_PROMOTED_HOOK(vkCmdBeginRendering, KHR, begin_rendering),
    SHADERMEND_HOOK(vkCmdEndRenderPass, end_pass),
    SHADERMEND_PROMOTED_HOOK(vkCmdEndRenderPass2, KHR, end_pass2),
    SHADERMEND_PROMOTED_HOOK(vkCmdEndRendering, KHR, end_pass),
    Trampoline<"vkCmdEndRendering2EXT", EndNewerRendering, end_newer_rendering>::hook(),
    Trampoline<"vkCmdEndRendering2KHR", EndNewerRendering, end_newer_rendering>::hook(),
};

}  // namespace shadermend::layer
