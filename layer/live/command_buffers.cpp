// Substitutes builds at the bind, and follows command buffers to their submission and their end.
#include <bit>

#include "commands/table.hpp"
#include "live/bind_lanes.hpp"
#include "live/bind_shortcut.hpp"
#include "live/live_device.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {
namespace {

// Null if there was no memory to follow it. It then gets the application's own pipelines.
[[gnu::always_inline]] inline BoundBuilds* builds_of(const LiveDevice& live,
                                                     VkCommandBuffer commands) {
  const auto* found = live.command_buffers.find(handle_bits(commands));
  return found != nullptr ? found->get() : nullptr;
}

using BoundKind = BoundBuilds::Kind;

// Out of line, so that the usual path is a few loads and a jump.
[[gnu::noinline]] std::uint64_t first_substitute(const LiveDevice& live, BoundBuilds& bound,
                                                 BoundKind kind, std::uint64_t own) {
  if (kind == BoundKind::Pipeline && own != 0 && !LivePipeline::substituted.may_hold(own)) {
    bound.bind_own_first(own);
    return own;
  }
  const LiveHandle* const known =
      kind == BoundKind::Pipeline ? live.pipelines.find(own) : live.shader_objects.find(own);
  return known != nullptr ? bound.bind_first(kind, own, *known) : own;
}

template <class Handle>
[[gnu::always_inline]] inline Handle substitute(const LiveDevice& live, BoundBuilds* bound,
                                                BoundKind kind, Handle own) {
  if (bound == nullptr) [[unlikely]]
    return own;
  const std::uint64_t known = bound->bind_again(kind, handle_bits(own));
  return std::bit_cast<Handle>(known != 0 ? known
                                          : first_substitute(live, *bound, kind, handle_bits(own)));
}

void bind_live_pipeline(const Device& device, PFN_vkCmdBindPipeline next, VkCommandBuffer commands,
                        VkPipelineBindPoint point, VkPipeline pipeline) {
  BoundBuilds* const bound = builds_of(*device.live, commands);
  next(commands, point, substitute(*device.live, bound, BoundKind::Pipeline, pipeline));
  if (bound != nullptr) review_bind_shortcut(commands, *bound, device.next.CmdBindPipeline);
}

void bind_live_group(const Device& device, PFN_vkCmdBindPipelineShaderGroupNV next,
                     VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline,
                     std::uint32_t group) {
  BoundBuilds* const bound = builds_of(*device.live, commands);
  next(commands, point, substitute(*device.live, bound, BoundKind::Pipeline, pipeline), group);
  if (bound != nullptr) review_bind_shortcut(commands, *bound, device.next.CmdBindPipeline);
}

void bind_live_shaders(const Device& device, PFN_vkCmdBindShadersEXT next, VkCommandBuffer commands,
                       std::uint32_t count, const VkShaderStageFlagBits* stages,
                       const VkShaderEXT* shaders) {
  // A stage can be named only once.
  std::array<VkShaderEXT, 32> chosen;
  BoundBuilds* const bound = builds_of(*device.live, commands);
  if (shaders != nullptr && count != 0 && count <= chosen.size()) {
    for (std::uint32_t i = 0; i < count; ++i)
      chosen[i] = substitute(*device.live, bound, BoundKind::ShaderObject, shaders[i]);
    shaders = chosen.data();
  }
  next(commands, count, stages, shaders);
  if (bound != nullptr) review_bind_shortcut(commands, *bound, device.next.CmdBindPipeline);
}

void execute_secondaries(const Device& device, PFN_vkCmdExecuteCommands next,
                         VkCommandBuffer commands, std::uint32_t count,
                         const VkCommandBuffer* secondaries) {
  BoundBuilds* const primary = builds_of(*device.live, commands);
  for (VkCommandBuffer each : array_of(secondaries, primary != nullptr ? count : 0)) {
    if (BoundBuilds* secondary = builds_of(*device.live, each))
      primary->execute(device.live->pipelines, *secondary);
  }
  next(commands, count, secondaries);
}

void release_builds(LiveDevice& live, VkCommandBuffer commands, BoundBuilds* bound) {
  leave_lane(commands);
  if (bound != nullptr && bound->reset() && !live.records_again) live.records_again = true;
}

VkResult begin_recording(const Device& device, PFN_vkBeginCommandBuffer next,
                         VkCommandBuffer commands, const VkCommandBufferBeginInfo* info) {
  const VkResult result = next(commands, info);
  BoundBuilds* const bound = builds_of(*device.live, commands);
  release_builds(*device.live, commands, bound);
  if (bound != nullptr)
    bound->begin((info->flags & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT) != 0);
  return result;
}

VkResult end_recording(const Device& device, PFN_vkEndCommandBuffer next,
                       VkCommandBuffer commands) {
  leave_lane(commands);
  if (BoundBuilds* bound = builds_of(*device.live, commands)) bound->end(device.live->pipelines);
  return next(commands);
}

VkResult reset_buffer(const Device& device, PFN_vkResetCommandBuffer next, VkCommandBuffer commands,
                      VkCommandBufferResetFlags flags) {
  const VkResult result = next(commands, flags);
  release_builds(*device.live, commands, builds_of(*device.live, commands));
  return result;
}

VkResult reset_pool(const Device& device, PFN_vkResetCommandPool next, VkDevice handle,
                    VkCommandPool pool, VkCommandPoolResetFlags flags) {
  const VkResult result = next(handle, pool, flags);
  if (const auto members = device.live->pools.find(pool)) {
    for (VkCommandBuffer each : *members)
      release_builds(*device.live, each, builds_of(*device.live, each));
  }
  return result;
}

VkResult allocate_buffers(const Device& device, PFN_vkAllocateCommandBuffers next, VkDevice handle,
                          const VkCommandBufferAllocateInfo* info, VkCommandBuffer* buffers) {
  const VkResult result = next(handle, info, buffers);
  if (result != VK_SUCCESS) return result;
  LiveDevice& live = *device.live;
  try {
    auto members = live.pools.find(info->commandPool);
    if (!members) {
      members = std::make_shared<std::unordered_set<VkCommandBuffer>>();
      live.pools.add(info->commandPool, members);
    }
    for (VkCommandBuffer each : array_of(buffers, info->commandBufferCount)) {
      members->insert(each);
      live.command_buffers.add(handle_bits(each), std::make_shared<BoundBuilds>());
    }
  } catch (const std::bad_alloc&) {
    device.log().warn("out of memory: live changes will not reach a command buffer");
  }
  return result;
}

// Before the driver frees it, since another thread may get its handle at once.
void forget_buffer(LiveDevice& live, VkCommandBuffer commands) {
  release_builds(live, commands, live.command_buffers.remove(handle_bits(commands)).get());
}

void free_buffers(const Device& device, PFN_vkFreeCommandBuffers next, VkDevice handle,
                  VkCommandPool pool, std::uint32_t count, const VkCommandBuffer* buffers) {
  const auto members = device.live->pools.find(pool);
  for (VkCommandBuffer each : array_of(buffers, members ? count : 0)) {
    members->erase(each);
    forget_buffer(*device.live, each);
  }
  next(handle, pool, count, buffers);
}

void destroy_pool(const Device& device, PFN_vkDestroyCommandPool next, VkDevice handle,
                  VkCommandPool pool, const VkAllocationCallbacks* allocator) {
  if (const auto members = device.live->pools.find(pool)) {
    for (VkCommandBuffer each : *members) forget_buffer(*device.live, each);
    device.live->pools.remove(pool);
  }
  next(handle, pool, allocator);
}

void count_uses(LiveDevice& live, VkCommandBuffer commands, UseCount::Tick now) {
  BoundBuilds* const bound = builds_of(live, commands);
  if (bound != nullptr && bound->submit(live.pipelines, now)) live.shaders.last_use = now;
}

// Counted first: once the work is submitted, another thread may see it end and reset the buffer.
VkResult submit(const Device& device, PFN_vkQueueSubmit next, VkQueue queue, std::uint32_t count,
                const VkSubmitInfo* infos, VkFence fence) {
  const UseCount::Tick now = UseCount::now();
  for (const VkSubmitInfo& info : array_of(infos, count)) {
    for (VkCommandBuffer each : array_of(info.pCommandBuffers, info.commandBufferCount))
      count_uses(*device.live, each, now);
  }
  return next(queue, count, infos, fence);
}

VkResult submit2(const Device& device, PFN_vkQueueSubmit2 next, VkQueue queue, std::uint32_t count,
                 const VkSubmitInfo2* infos, VkFence fence) {
  const UseCount::Tick now = UseCount::now();
  for (const VkSubmitInfo2& info : array_of(infos, count)) {
    for (const auto& each : array_of(info.pCommandBufferInfos, info.commandBufferInfoCount))
      count_uses(*device.live, each.commandBuffer, now);
  }
  return next(queue, count, infos, fence);
}

}  // namespace

extern const DeviceHooks live_command_buffer_hooks{
    SHADERMEND_HOOK(vkCmdBindPipeline, bind_live_pipeline),  // First, for bind_by_shortcut.
    SHADERMEND_HOOK(vkCmdBindPipelineShaderGroupNV, bind_live_group),
    SHADERMEND_HOOK(vkCmdBindShadersEXT, bind_live_shaders),
    SHADERMEND_HOOK(vkCmdExecuteCommands, execute_secondaries),
    SHADERMEND_HOOK(vkBeginCommandBuffer, begin_recording),
    SHADERMEND_HOOK(vkEndCommandBuffer, end_recording),
    SHADERMEND_HOOK(vkResetCommandBuffer, reset_buffer),
    SHADERMEND_HOOK(vkResetCommandPool, reset_pool),
    SHADERMEND_HOOK(vkAllocateCommandBuffers, allocate_buffers),
    SHADERMEND_HOOK(vkFreeCommandBuffers, free_buffers),
    SHADERMEND_HOOK(vkDestroyCommandPool, destroy_pool),
    SHADERMEND_HOOK(vkQueueSubmit, submit),
    SHADERMEND_PROMOTED_HOOK(vkQueueSubmit2, KHR, submit2),
};

}  // namespace shadermend::layer
