#include "live/lifetime.hpp"

#include <unistd.h>

#include <cstdlib>
#include <thread>

#include "control/control.hpp"
#include "engine/cached_shaders.hpp"
#include "live/heap_allocator.hpp"
#include "live/process.hpp"

namespace shadermend::layer {
namespace {

// A forked child has the devices, but none of the threads.
constinit std::atomic<pid_t> live_in = 0;

// Many applications exit without destroying their device. This is registered after the driver was
// loaded, and so runs before the driver's own destructors.
void stop_live_at_exit() try {
  if (live_in != getpid()) return;
  for (const auto& live : LiveProcess::get().devices()) {
    live->close();
    // Not for ever: the thread that exits may be the one that builds.
    for (int tries = 0; tries < 500; ++tries) {
      if (const std::unique_lock lock(live->work, std::try_to_lock); lock) break;
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }
} catch (const std::bad_alloc&) {
  return;
}

void withdraw(LiveDevice& live) {
  // In a forked child, a thread that is not there may hold any of the locks.
  if (live.process != getpid()) return;
  live.close();
  LiveProcess::get().remove(live);
  stop_control(live.device);
  const std::lock_guard wait(live.work);
}

}  // namespace

const VkAllocationCallbacks* device_allocator(const Instance& instance,
                                              const VkAllocationCallbacks* given) {
  return instance.live && (given != nullptr || instance.allocator) ? &heap_allocator() : given;
}

void start_live(Device& device, const VkDeviceCreateInfo& info) noexcept try {
  if (device.physical == nullptr || !device.physical->instance.live) return;
  const Instance& instance = device.physical->instance;
  auto live = std::make_shared<LiveDevice>(
      device, std::make_shared<Snapshot>(instance.live, device.engine()),
      Switches::create(device, info));
  LiveProcess::get().add(live);
  device.live = std::move(live);
  // Later snapshots have tallies of their own, so this one cannot tell that a rule was never used.
  note_cached_shader(*instance.configuration);
  start_control(device);
  if (live_in.exchange(getpid()) == 0 && std::atexit(stop_live_at_exit) != 0) {
    device.log().warn("out of memory: a live change may still be at work when the process exits");
  }
} catch (const std::exception& error) {
  device.log().warn("this device's shaders cannot be changed live:");
  device.log().warn(error.what());
}

void end_live(Device& device) noexcept {
  if (!device.live) return;
  LiveDevice& live = *device.live;
  withdraw(live);
  live.command_buffers.clear();
  live.pipelines.clear();
  live.shader_objects.clear();
  live.needs.reset();
  live.shaders.clear();
}

void stop_live(const Instance& instance) noexcept try {
  if (!instance.live) return;
  for (const auto& live : LiveProcess::get().devices()) {
    if (live->instance == &instance) withdraw(*live);
  }
} catch (const std::bad_alloc&) {
  return;
}

}  // namespace shadermend::layer
