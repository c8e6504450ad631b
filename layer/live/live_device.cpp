#include "live/live_device.hpp"

#include <utility>

namespace shadermend::layer {

LiveDevice::SnapshotPointer LiveDevice::snapshot() const {
  const std::lock_guard lock(mutex_);
  return snapshot_;
}

void LiveDevice::swap_snapshot(SnapshotPointer next) {
  {
    const std::lock_guard lock(mutex_);
    snapshot_.swap(next);
  }
  wait_for_creations();
}

void LiveDevice::wait_for_creations() {
  std::unique_lock lock(mutex_);
  const std::size_t turn = std::exchange(turn_, 1 - turn_);
  creation_ended_.wait(lock, [&] { return creations_[turn] == 0 || is_closed_; });
}

void LiveDevice::close() {
  const std::lock_guard lock(mutex_);
  is_closed_ = true;
  creation_ended_.notify_all();
}

LiveDevice::Creation::Creation(LiveDevice& live) : live_(live) {
  const std::lock_guard lock(live_.mutex_);
  snapshot_ = live_.snapshot_;
  turn_ = live_.turn_;
  ++live_.creations_[turn_];
}

LiveDevice::Creation::~Creation() {
  const std::lock_guard lock(live_.mutex_);
  if (--live_.creations_[turn_] == 0) live_.creation_ended_.notify_all();
}

}  // namespace shadermend::layer
