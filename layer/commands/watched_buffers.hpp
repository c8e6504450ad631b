// The command buffers whose work some feature has to see. The draws and dispatches of all others go
// straight to the driver, and so do their repeated binds on a live device.
#pragma once

#include <utility>

#include "bindings/bind_point.hpp"
#include "support/handle_map.hpp"

namespace shadermend::layer {

// For all devices, so that a command need not find its own first.
inline constinit std::array<HandleFilter, kBindPoints> watched_buffers;

// It may wrongly say yes.
inline bool is_watched(VkCommandBuffer commands, BindPoint point) {
  return watched_buffers[point].may_hold(handle_bits(commands));
}

// One feature's interest in one bind point of a command buffer. It must be on from the bind of an
// object that matters to the feature until the bind that replaces it.
class BufferWatch {
 public:
  BufferWatch(VkCommandBuffer commands, BindPoint point) : commands_(commands), point_(point) {}
  ~BufferWatch() { set(false); }
  BufferWatch(const BufferWatch&) = delete;
  BufferWatch& operator=(const BufferWatch&) = delete;

  void set(bool on) {
    if (std::exchange(is_on_, on) == on) return;
    HandleFilter& filter = watched_buffers[point_];
    on ? filter.add(handle_bits(commands_)) : filter.remove(handle_bits(commands_));
  }

 private:
  VkCommandBuffer commands_;
  BindPoint point_;
  bool is_on_ = false;
};

}  // namespace shadermend::layer
