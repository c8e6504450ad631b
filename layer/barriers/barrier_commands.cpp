// Records the barriers of `command-barrier` around dispatches and render passes.
#include <bit>

#include "barriers/barrier_state.hpp"
#include "commands/draws.hpp"
#include "commands/table.hpp"
#include "device/device.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {

namespace {

using Bound = std::shared_ptr<BoundBarriers>;

void full_barrier(const Device& device, VkCommandBuffer commands) {
  const VkMemoryBarrier barrier{
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  device.next.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                 VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1, &barrier, 0, nullptr, 0,
                                 nullptr);
}

// Null if the command buffer has had nothing that matters, unless it is `needed` now.
Bound bound_in(const Device& device, VkCommandBuffer commands, bool needed = false) try {
  Bound bound = device.barriers->command_buffers.find(commands);
  if (!bound && needed) {
    bound = std::make_shared<BoundBarriers>(commands);
    device.barriers->command_buffers.add(commands, bound);
  }
  return bound;
} catch (const std::bad_alloc&) {
  device.log().warn("out of memory: a command goes without its barrier");
  return nullptr;
}

// This also forgets a command buffer that was reset, or freed with its pool, while recording.
VkResult begin(const Device& device, PFN_vkBeginCommandBuffer next, VkCommandBuffer commands,
               const VkCommandBufferBeginInfo* info) {
  device.barriers->command_buffers.remove(commands);
  device.barriers->leave_barrier_due.remove(commands);
  return next(commands, info);
}

VkResult end(const Device& device, PFN_vkEndCommandBuffer next, VkCommandBuffer commands) {
  const Bound bound = bound_in(device, commands);
  device.barriers->command_buffers.remove(commands);
  try {
    if (bound && bound->is_due_after_pass)
      device.barriers->leave_barrier_due.add(commands, std::make_shared<bool>(true));
  } catch (const std::bad_alloc&) {
    device.log().warn("out of memory: a render pass may go without its barrier");
  }
  return next(commands);
}

void destroy_pipeline(const Device& device, PFN_vkDestroyPipeline next, VkDevice handle,
                      VkPipeline pipeline, const VkAllocationCallbacks* allocator) {
  device.barriers->pipelines.remove(pipeline);
  next(handle, pipeline, allocator);
}

void destroy_shader(const Device& device, PFN_vkDestroyShaderEXT next, VkDevice handle,
                    VkShaderEXT shader, const VkAllocationCallbacks* allocator) {
  device.barriers->shaders.remove(shader);
  next(handle, shader, allocator);
}

bool is_in_use(const Device& device) {
  return device.barriers->is_in_use.load(std::memory_order_relaxed);
}

[[gnu::noinline]] void note_pipeline(const Device& device, VkCommandBuffer commands,
                                     VkPipelineBindPoint point, VkPipeline pipeline) {
  const auto found = device.barriers->pipelines.find(pipeline);
  const Bound bound = bound_in(device, commands, found != nullptr);
  if (!bound) return;
  const HostActions actions = found ? *found : HostActions();
  if (point == VK_PIPELINE_BIND_POINT_COMPUTE) bound->compute = actions;
  if (point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR) bound->ray_tracing = actions;
  if (point == VK_PIPELINE_BIND_POINT_GRAPHICS) {
    bound->graphics_pipeline = actions;
    bound->graphics_shaders = {};
  }
}

template <class Command, class... Group>
void bind_pipeline(const Device& device, Command next, VkCommandBuffer commands,
                   VkPipelineBindPoint point, VkPipeline pipeline, Group... group) {
  if (is_in_use(device)) [[unlikely]]
    note_pipeline(device, commands, point, pipeline);
  next(commands, point, pipeline, group...);
}

void bind_shaders(const Device& device, PFN_vkCmdBindShadersEXT next, VkCommandBuffer commands,
                  std::uint32_t count, const VkShaderStageFlagBits* stages,
                  const VkShaderEXT* shaders) {
  for (std::uint32_t i = 0; i < count; ++i) {
    const auto found = shaders != nullptr ? device.barriers->shaders.find(shaders[i]) : nullptr;
    const Bound bound = bound_in(device, commands, found != nullptr);
    if (!bound) continue;
    const HostActions actions = found ? *found : HostActions();
    const auto bit = static_cast<std::size_t>(std::countr_zero<std::uint32_t>(stages[i]));
    if (stages[i] == VK_SHADER_STAGE_COMPUTE_BIT) {
      bound->compute = actions;
    } else if (bit < bound->graphics_shaders.size()) {
      bound->graphics_pipeline = {};
      bound->graphics_shaders[bit] = actions;
    }
  }
  next(commands, count, stages, shaders);
}

template <class Record>
void between_barriers(const Device& device, VkCommandBuffer commands,
                      HostActions BoundBarriers::*point, Record record) {
  const Bound bound = bound_in(device, commands);
  const HostActions actions = bound ? (*bound).*point : HostActions();
  if (actions.has(HostAction::BarrierBefore)) full_barrier(device, commands);
  record();
  if (actions.has(HostAction::BarrierAfter)) full_barrier(device, commands);
}

void note_draw(const Device& device, VkCommandBuffer commands) {
  const Bound bound = bound_in(device, commands);
  if (!bound) return;
  HostActions actions = bound->graphics_pipeline;
  for (const HostActions shader : bound->graphics_shaders) actions |= shader;
  bound->is_due_after_pass |= actions.has(HostAction::BarrierAfter);
}

// For draws that the layer does not see with this command buffer.
void assume_draw(const Device& device, VkCommandBuffer commands) {
  if (!device.barriers->after_passes) return;
  if (const Bound bound = bound_in(device, commands, true)) bound->is_due_after_pass = true;
}

void execute_with_barriers(const Device& device, PFN_vkCmdExecuteCommands next,
                           VkCommandBuffer commands, std::uint32_t count,
                           const VkCommandBuffer* secondaries) {
  for (VkCommandBuffer secondary : array_of(secondaries, count)) {
    if (!device.barriers->leave_barrier_due.find(secondary)) continue;
    if (const Bound bound = bound_in(device, commands, true)) bound->is_due_after_pass = true;
  }
  next(commands, count, secondaries);
}

// Nothing may stand between a suspended render pass and the one that resumes it. What a pass will
// draw is not known yet, and no barrier can be added once it has begun, so each gets one before it.
void before_pass(const Device& device, VkCommandBuffer commands, VkRenderingFlags flags) {
  const bool suspends = (flags & VK_RENDERING_SUSPENDING_BIT) != 0;
  const bool resumes = (flags & VK_RENDERING_RESUMING_BIT) != 0;
  bool has_seen_start = false;
  if (const Bound bound = bound_in(device, commands, suspends)) {
    has_seen_start = std::exchange(bound->suspends, suspends);
    if (!resumes) bound->is_due_after_pass = false;
  }
  if (resumes && !has_seen_start) assume_draw(device, commands);
  if (!resumes && device.barriers->before_passes) full_barrier(device, commands);
}

void begin_rendering(const Device& device, PFN_vkCmdBeginRendering next, VkCommandBuffer commands,
                     const VkRenderingInfo* info) {
  before_pass(device, commands, info->flags);
  next(commands, info);
}

template <class Command>
struct BarrierHook;

template <class... Arguments>
struct BarrierHook<void(VKAPI_PTR*)(VkCommandBuffer, Arguments...)> {
  using Next = void(VKAPI_PTR*)(VkCommandBuffer, Arguments...);

  static void dispatch(const Device& device, Next next, VkCommandBuffer commands,
                       Arguments... arguments) {
    between_barriers(device, commands, &BoundBarriers::compute,
                     [&] { next(commands, arguments...); });
  }
  static void trace(const Device& device, Next next, VkCommandBuffer commands,
                    Arguments... arguments) {
    between_barriers(device, commands, &BoundBarriers::ray_tracing,
                     [&] { next(commands, arguments...); });
  }
  static void draw(const Device& device, Next next, VkCommandBuffer commands,
                   Arguments... arguments) {
    note_draw(device, commands);
    next(commands, arguments...);
  }
  static void begin_pass(const Device& device, Next next, VkCommandBuffer commands,
                         Arguments... arguments) {
    before_pass(device, commands, 0);
    next(commands, arguments...);
  }
  static void end_pass(const Device& device, Next next, VkCommandBuffer commands,
                       Arguments... arguments) {
    next(commands, arguments...);
    const Bound bound = bound_in(device, commands);
    if (bound && !bound->suspends && std::exchange(bound->is_due_after_pass, false))
      full_barrier(device, commands);
  }
};

VkPipelineBindPoint generated_point(const VkGeneratedCommandsInfoNV& info) {
  return info.pipelineBindPoint;
}

VkPipelineBindPoint generated_point(const VkGeneratedCommandsInfoEXT& info) {
  if (info.shaderStages & VK_SHADER_STAGE_COMPUTE_BIT) return VK_PIPELINE_BIND_POINT_COMPUTE;
  return (info.shaderStages & VK_SHADER_STAGE_RAYGEN_BIT_KHR)
             ? VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR
             : VK_PIPELINE_BIND_POINT_GRAPHICS;
}

template <class Command, class Info>
void execute_generated(const Device& device, Command next, VkCommandBuffer commands,
                       VkBool32 preprocessed, const Info* info) {
  const VkPipelineBindPoint point = generated_point(*info);
  if (point == VK_PIPELINE_BIND_POINT_GRAPHICS) {
    assume_draw(device, commands);
    return next(commands, preprocessed, info);
  }
  between_barriers(device, commands,
                   point == VK_PIPELINE_BIND_POINT_COMPUTE ? &BoundBarriers::compute
                                                           : &BoundBarriers::ray_tracing,
                   [&] { next(commands, preprocessed, info); });
}

// These two are newer than the headers of the build.
using EndRendering2 = void(VKAPI_PTR*)(VkCommandBuffer, const void*);

}  // namespace

#define AS(kind, command) SHADERMEND_HOOK(command, &BarrierHook<PFN_##command>::kind)
#define DRAW(command) AS(draw, command)

extern const DeviceHooks barrier_hooks{
    SHADERMEND_HOOK(vkBeginCommandBuffer, begin),
    SHADERMEND_HOOK(vkEndCommandBuffer, end),
    SHADERMEND_HOOK(vkDestroyPipeline, destroy_pipeline),
    SHADERMEND_HOOK(vkDestroyShaderEXT, destroy_shader),
    SHADERMEND_HOOK(vkCmdBindPipeline, bind_pipeline<PFN_vkCmdBindPipeline>),
    SHADERMEND_HOOK(vkCmdBindPipelineShaderGroupNV,
                    (bind_pipeline<PFN_vkCmdBindPipelineShaderGroupNV, std::uint32_t>)),
    SHADERMEND_HOOK(vkCmdBindShadersEXT, bind_shaders),
    AS(dispatch, vkCmdDispatch),
    AS(dispatch, vkCmdDispatchIndirect),
    AS(dispatch, vkCmdDispatchBase),
    AS(dispatch, vkCmdDispatchBaseKHR),
    AS(trace, vkCmdTraceRaysKHR),
    AS(trace, vkCmdTraceRaysIndirectKHR),
    AS(trace, vkCmdTraceRaysIndirect2KHR),
    AS(trace, vkCmdTraceRaysNV),
    SHADERMEND_HOOK(
        vkCmdExecuteGeneratedCommandsEXT,
        (execute_generated<PFN_vkCmdExecuteGeneratedCommandsEXT, VkGeneratedCommandsInfoEXT>)),
    SHADERMEND_HOOK(
        vkCmdExecuteGeneratedCommandsNV,
        (execute_generated<PFN_vkCmdExecuteGeneratedCommandsNV, VkGeneratedCommandsInfoNV>)),
    SHADERMEND_HOOK(vkCmdExecuteCommands, execute_with_barriers),
    AS(begin_pass, vkCmdBeginRenderPass),
    AS(begin_pass, vkCmdBeginRenderPass2),
    AS(begin_pass, vkCmdBeginRenderPass2KHR),
    SHADERMEND_PROMOTED_HOOK(vkCmdBeginRendering, KHR, begin_rendering),
    AS(end_pass, vkCmdEndRenderPass),
    AS(end_pass, vkCmdEndRenderPass2),
    AS(end_pass, vkCmdEndRenderPass2KHR),
    AS(end_pass, vkCmdEndRendering),
    AS(end_pass, vkCmdEndRenderingKHR),
    Trampoline<"vkCmdEndRendering2EXT", EndRendering2,
               &BarrierHook<EndRendering2>::end_pass>::hook(),
    Trampoline<"vkCmdEndRendering2KHR", EndRendering2,
               &BarrierHook<EndRendering2>::end_pass>::hook(),
    SHADERMEND_DRAW_COMMANDS(DRAW),
};

#undef DRAW
#undef AS

}  // namespace shadermend::layer
