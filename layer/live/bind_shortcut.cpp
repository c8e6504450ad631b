#include "live/bind_shortcut.hpp"

#include <bit>

#include "commands/table.hpp"
#include "commands/watched_buffers.hpp"
#include "live/bound_builds.hpp"

namespace shadermend::layer {

extern const DeviceHooks live_command_buffer_hooks;

namespace {

// Only its owner's thread uses the rest. A command buffer whose lane is taken goes through the
// hooks, which is rare, since only those that are being recorded have one.
struct alignas(64) BindLane {
  std::atomic<VkCommandBuffer> owner = nullptr;
  BoundBuilds* bound = nullptr;
  PFN_vkCmdBindPipeline beneath = nullptr;
};

constexpr unsigned kLaneBits = 10;
constinit std::array<BindLane, std::size_t{1} << kLaneBits> bind_lanes;

BindLane& lane_of(VkCommandBuffer commands) {
  return bind_lanes[static_cast<std::size_t>((handle_bits(commands) * 0x9E3779B97F4A7C15U) >>
                                             (64 - kLaneBits))];
}

}  // namespace

VKAPI_ATTR void VKAPI_CALL bind_by_shortcut(VkCommandBuffer commands, VkPipelineBindPoint point,
                                            VkPipeline pipeline) {
  const BindLane& lane = lane_of(commands);
  if (lane.owner.load(std::memory_order_relaxed) == commands) [[likely]] {
    const std::uint64_t known =
        lane.bound->bind_again(BoundBuilds::Kind::Pipeline, handle_bits(pipeline));
    if (known != 0) [[likely]]
      return lane.beneath(commands, point, std::bit_cast<VkPipeline>(known));
  }
  // The first hook of the list is the first of this command's chain.
  reinterpret_cast<PFN_vkCmdBindPipeline>(live_command_buffer_hooks.begin()->function)(
      commands, point, pipeline);
}

void review_bind_shortcut(VkCommandBuffer commands, BoundBuilds& bound,
                          PFN_vkCmdBindPipeline beneath) {
  if (bound.was_watched) return;
  if (is_watched(commands, kGraphicsPoint) || is_watched(commands, kComputePoint) ||
      is_watched(commands, kRayPoint)) {
    bound.was_watched = true;
    return close_bind_shortcut(commands);
  }
  BindLane& lane = lane_of(commands);
  VkCommandBuffer none = nullptr;
  if (lane.owner.load(std::memory_order_relaxed) != none ||
      !lane.owner.compare_exchange_strong(none, commands, std::memory_order_acquire)) {
    return;
  }
  bound.shortcut_owner = commands;
  lane.bound = &bound;
  lane.beneath = beneath;
}

void close_bind_shortcut(VkCommandBuffer commands) {
  BindLane& lane = lane_of(commands);
  if (lane.owner.load(std::memory_order_relaxed) == commands)
    lane.owner.store(nullptr, std::memory_order_release);
}

}  // namespace shadermend::layer
