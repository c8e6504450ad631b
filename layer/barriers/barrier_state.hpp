// The objects that `command-barrier` applies to, and what command buffers have bound of them.
#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <atomic>

#include "commands/watched_buffers.hpp"
#include "pass/context.hpp"
#include "support/handle_map.hpp"

namespace shadermend::layer {

inline constexpr HostActions kBarriers{HostAction::BarrierBefore, HostAction::BarrierAfter};

// One command buffer's state.
struct BoundBarriers {
  explicit BoundBarriers(VkCommandBuffer commands)
      : watches{BufferWatch(commands, kGraphicsPoint), BufferWatch(commands, kComputePoint),
                BufferWatch(commands, kRayPoint)} {
    for (BufferWatch& watch : watches) watch.set(true);
  }

  std::array<BufferWatch, kBindPoints> watches;
  HostActions compute;
  HostActions ray_tracing;
  HostActions graphics_pipeline;
  // By the number of the stage's bit. That of the mesh stage is the highest.
  std::array<HostActions, 8> graphics_shaders;

  // Of the render pass that is being recorded or is suspended.
  bool is_due_after_pass = false;
  bool suspends = false;
};

// One device's state.
struct BarrierState {
  // Each throws std::bad_alloc.
  void add_pipeline(VkPipeline pipeline, HostActions actions, bool is_graphics) {
    add(pipelines, pipeline, actions, is_graphics);
  }
  void add_shader(VkShaderEXT shader, HostActions actions, bool is_graphics) {
    add(shaders, shader, actions, is_graphics);
  }

  HandleMap<VkPipeline, const HostActions> pipelines;
  HandleMap<VkShaderEXT, const HostActions> shaders;
  // Only while they are recording, and once they have had something that matters.
  HandleMap<VkCommandBuffer, BoundBarriers> command_buffers;
  // Those that have ended with a barrier due, after a render pass that another one will end.
  HandleMap<VkCommandBuffer, const bool> leave_barrier_due;
  // Some object has needed a barrier. Until then, this is all that a bind looks at.
  std::atomic<bool> is_in_use = false;
  // Some graphics shader has needed a barrier on that side of a render pass.
  std::atomic<bool> before_passes = false;
  std::atomic<bool> after_passes = false;

 private:
  template <class Handle>
  void add(HandleMap<Handle, const HostActions>& objects, Handle object, HostActions actions,
           bool is_graphics) {
    if (!actions.has_any(kBarriers)) return;
    is_in_use = true;
    objects.add(object, std::make_shared<const HostActions>(actions));
    if (is_graphics && actions.has(HostAction::BarrierBefore)) before_passes = true;
    if (is_graphics && actions.has(HostAction::BarrierAfter)) after_passes = true;
  }
};

}  // namespace shadermend::layer
