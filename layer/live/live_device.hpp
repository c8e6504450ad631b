// The state of one device whose shaders can change while the application runs.
#pragma once

#include <unistd.h>

#include <array>
#include <condition_variable>
#include <unordered_set>

#include "live/bound_builds.hpp"
#include "support/bind_map.hpp"

namespace shadermend::layer {

class LiveDevice {
 public:
  using SnapshotPointer = std::shared_ptr<const Snapshot>;
  LiveDevice(Device& owner, SnapshotPointer first, std::unique_ptr<Switches> switches)
      : device(owner),
        instance(&owner.physical->instance),
        target(owner.physical->target()),
        shaders(std::move(switches)),
        snapshot_(std::move(first)) {}

  SnapshotPointer snapshot() const;
  // Both return when every Creation that began before the call has ended.
  void swap_snapshot(SnapshotPointer next);
  void wait_for_creations();

  // One of the application's calls that create pipelines, all under the same snapshot.
  class Creation {
   public:
    explicit Creation(LiveDevice& live);
    ~Creation();
    Creation(const Creation&) = delete;
    Creation& operator=(const Creation&) = delete;

    const Snapshot& snapshot() const { return *snapshot_; }

   private:
    LiveDevice& live_;
    SnapshotPointer snapshot_;
    std::size_t turn_;
  };

  // Makes the layer's threads give up their work, for good.
  void close();
  bool is_closed() const { return is_closed_; }

  // The layer's threads use `device` only while they hold this and it is not closed.
  std::mutex work;
  Device& device;
  const Instance* const instance;  // Only to compare.
  const Target target;
  const pid_t process = ::getpid();

  LiveShaders shaders;
  LivePipelines pipelines;
  BindMap<LiveHandle, 12> shader_objects;

  BindMap<std::shared_ptr<BoundBuilds>, 11> command_buffers;
  // The application keeps two threads from using a pool at once, so its set needs no lock.
  HandleMap<VkCommandPool, std::unordered_set<VkCommandBuffer>> pools;
  // It has reset or freed a command buffer that had bound a pipeline.
  std::atomic<bool> records_again{false};

  // What each of the application's objects was made from, directly or not.
  using Needs = HandleMap<std::uint64_t, const References>;
  struct ObjectNeeds {
    Needs samplers;
    Needs set_layouts;
    Needs pipeline_layouts;
  };
  std::unique_ptr<ObjectNeeds> needs = std::make_unique<ObjectNeeds>();

 private:
  mutable std::mutex mutex_;
  SnapshotPointer snapshot_;
  // Creations are counted by turns, so that a stream of new ones cannot prolong a wait.
  std::size_t turn_ = 0;
  std::array<std::size_t, 2> creations_{};
  std::condition_variable creation_ended_;
  std::atomic<bool> is_closed_{false};
};

// The rest of the chain after one of `hooks`.
template <class Command>
Command after(const Device& device, const Hooks<Device>& hooks, std::string_view command) {
  const auto hook = std::ranges::find_if(
      hooks, [&](const Hook<Device>& each) { return each.command == command; });
  return reinterpret_cast<Command>(device.hooks[hook->index].next);
}

}  // namespace shadermend::layer
