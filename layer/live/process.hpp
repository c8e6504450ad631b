// The live devices of this process.
#pragma once

#include <unistd.h>

#include "live/live_device.hpp"

namespace shadermend::layer {

class LiveProcess {
 public:
  // Made by the first call, and never freed: an application may destroy its device from a static
  // destructor. A forked child gets its own, since its parent's devices have lost their threads.
  // All but remove() throw std::bad_alloc.
  static LiveProcess& get();

  std::vector<std::shared_ptr<LiveDevice>> devices() const;
  // Gives it the overrides first, if there have been any.
  void add(const std::shared_ptr<LiveDevice>& live);
  void remove(const LiveDevice& live);
  // Sets them for later devices, and returns those that are there already.
  std::vector<std::shared_ptr<LiveDevice>> set_overrides(const LiveOverrides& overrides);

  std::mutex changing;  // Changes take turns.

 private:
  const pid_t id_ = ::getpid();
  mutable std::mutex mutex_;
  std::vector<std::shared_ptr<LiveDevice>> devices_;
  std::optional<LiveOverrides> overrides_;
};

}  // namespace shadermend::layer
