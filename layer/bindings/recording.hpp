// The layer's state for one command buffer. The application keeps two threads from using it at
// once.
#pragma once

#include <array>

#include "bindings/bound_sets.hpp"
#include "bindings/workgroup_count.hpp"

namespace shadermend::layer {

class Recording {
 public:
  Recording(WorkgroupCountState& counts, VkCommandBuffer commands)
      : counts_(counts), commands_(commands) {}
  ~Recording() { reset(); }
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;

  // The command buffer is not pending, so its slots can go to others.
  void reset() noexcept;
  // Null for a compute shader that does not read the count.
  void bind_shader(LayoutPointer layout) noexcept;
  bool reads_count() const { return layout_ != nullptr; }

  // The rest throw std::bad_alloc. A slot is this command buffer's until it is reset.
  Slot empty_slot();
  Slot slot_holding(const std::array<std::uint32_t, 3>& count);
  // Around a dispatch.
  void bind_slot(const Device& device, Slot slot);
  void restore_sets(const Device& device);

  BoundSets bound_sets;
  // A command could not be recorded, which vkEndCommandBuffer must report.
  bool failed = false;

 private:
  WorkgroupCountState& counts_;
  VkCommandBuffer commands_;
  LayoutPointer layout_;
  std::unordered_set<LayoutPointer> used_layouts_;

  std::vector<Slot> pages_;
  std::uint32_t used_slots_ = 0;
  std::optional<Slot> last_direct_slot_;
  std::array<std::uint32_t, 3> last_direct_count_{};
};

// Calls record(Recording&). A command has no result, so running out of memory is noted for later.
template <class Record>
void with_recording(const Device& device, VkCommandBuffer commands, Record record) {
  const std::shared_ptr<Recording> recording = device.counts->recordings.find(commands);
  if (!recording) return;
  try {
    record(*recording);
  } catch (const std::bad_alloc&) {
    recording->failed = true;
  }
}

}  // namespace shadermend::layer
