// Leads from a command buffer that is being recorded to its builds, without finding its device.
#pragma once

#include <vulkan/vulkan_core.h>

#include "support/handle_map.hpp"

namespace shadermend::layer {

class BoundBuilds;

// Only its owner's thread uses the rest. A command buffer whose lane is taken goes through the
// hooks, which is rare, since only those that are being recorded have one.
struct alignas(64) BindLane {
  std::atomic<VkCommandBuffer> owner = nullptr;
  BoundBuilds* bound = nullptr;
  PFN_vkCmdBindPipeline beneath = nullptr;
};

inline constexpr unsigned kLaneBits = 10;
inline constinit std::array<BindLane, std::size_t{1} << kLaneBits> bind_lanes;

inline BindLane& lane_of(VkCommandBuffer commands) {
  return bind_lanes[static_cast<std::size_t>((handle_bits(commands) * 0x9E3779B97F4A7C15U) >>
                                             (64 - kLaneBits))];
}

// Call when a recording begins or ends in any way.
inline void leave_lane(VkCommandBuffer commands) {
  BindLane& lane = lane_of(commands);
  if (lane.owner.load(std::memory_order_relaxed) == commands)
    lane.owner.store(nullptr, std::memory_order_release);
}

}  // namespace shadermend::layer
