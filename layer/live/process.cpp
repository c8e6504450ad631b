#include "live/process.hpp"

namespace shadermend::layer {

LiveProcess& LiveProcess::get() {
  static constinit std::atomic<LiveProcess*> latest = nullptr;
  for (LiveProcess* known = latest;;) {
    if (known != nullptr && known->id_ == ::getpid()) return *known;
    auto made = std::make_unique<LiveProcess>();
    if (latest.compare_exchange_strong(known, made.get())) return *made.release();
  }
}

std::vector<std::shared_ptr<LiveDevice>> LiveProcess::devices() const {
  const std::lock_guard lock(mutex_);
  return devices_;
}

void LiveProcess::add(const std::shared_ptr<LiveDevice>& live) {
  const std::lock_guard lock(mutex_);
  if (overrides_) {
    live->swap_snapshot(std::make_shared<Snapshot>(*live->snapshot(), live->target, *overrides_));
  }
  devices_.push_back(live);
}

void LiveProcess::remove(const LiveDevice& live) {
  const std::lock_guard lock(mutex_);
  std::erase_if(devices_, [&](const auto& each) { return each.get() == &live; });
}

std::vector<std::shared_ptr<LiveDevice>> LiveProcess::set_overrides(
    const LiveOverrides& overrides) {
  const std::lock_guard lock(mutex_);
  overrides_ = overrides;
  return devices_;
}

}  // namespace shadermend::layer
