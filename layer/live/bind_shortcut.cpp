#include "live/bind_shortcut.hpp"

#include <bit>

#include "commands/table.hpp"
#include "commands/watched_buffers.hpp"
#include "live/bind_lanes.hpp"
#include "live/bound_builds.hpp"

namespace shadermend::layer {

extern const DeviceHooks live_command_buffer_hooks;

namespace {

// Out of line, so that the usual path has no loop and saves no register.
[[gnu::noinline]] void bind_after_search(VkCommandBuffer commands, VkPipelineBindPoint point,
                                         VkPipeline pipeline) {
  const BindLane& lane = lane_of(commands);
  if (lane.owner.load(std::memory_order_relaxed) == commands) {
    const std::uint64_t known =
        lane.bound->bind_again(BoundBuilds::Kind::Pipeline, handle_bits(pipeline));
    if (known != 0) return lane.beneath(commands, point, std::bit_cast<VkPipeline>(known));
  }
  // The first hook of the list is the first of this command's chain.
  reinterpret_cast<PFN_vkCmdBindPipeline>(live_command_buffer_hooks.begin()->function)(
      commands, point, pipeline);
}

}  // namespace

VKAPI_ATTR void VKAPI_CALL bind_by_shortcut(VkCommandBuffer commands, VkPipelineBindPoint point,
                                            VkPipeline pipeline) {
  const BindLane& lane = lane_of(commands);
  if (lane.owner.load(std::memory_order_relaxed) == commands) [[likely]] {
    if (const std::uint64_t* known = lane.bound->bind_at_first_try(handle_bits(pipeline)))
        [[likely]] {
      return lane.beneath(commands, point, std::bit_cast<VkPipeline>(*known));
    }
  }
  bind_after_search(commands, point, pipeline);
}

void review_bind_shortcut(VkCommandBuffer commands, BoundBuilds& bound,
                          PFN_vkCmdBindPipeline beneath) {
  if (bound.was_watched) return;
  if (is_watched(commands, kGraphicsPoint) || is_watched(commands, kComputePoint) ||
      is_watched(commands, kRayPoint)) {
    bound.was_watched = true;
    return leave_lane(commands);
  }
  BindLane& lane = lane_of(commands);
  VkCommandBuffer none = nullptr;
  if (lane.owner.load(std::memory_order_relaxed) != none ||
      !lane.owner.compare_exchange_strong(none, commands, std::memory_order_acquire)) {
    return;
  }
  bound.lane_owner = commands;
  lane.bound = &bound;
  lane.beneath = beneath;
}

}  // namespace shadermend::layer
