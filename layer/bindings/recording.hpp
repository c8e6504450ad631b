// The layer's state for one command buffer. The application keeps two threads from using it at
// once.
#pragma once

#include <array>
#include <atomic>
#include <optional>

#include "bindings/block.hpp"
#include "bindings/bound_buffers.hpp"
#include "commands/watched_buffers.hpp"

namespace shadermend::layer {

// What is not noexcept throws std::bad_alloc.
class Recording {
 public:
  Recording(HostFeed& feed, VkCommandBuffer commands) : feed_(feed), commands_(commands) {}
  ~Recording() { reset(); }
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;

  // The command buffer is not pending, so its blocks can go to others.
  void reset() noexcept;
  // Nothing more will be recorded.
  void end() noexcept;

  // The program is null if it reads nothing.
  void bind_pipeline(BindPoint point, ProgramPointer program) noexcept;
  void bind_shader(VkShaderStageFlagBits stage, ProgramPointer program) noexcept;
  BoundSets& sets(BindPoint point) { return points_[point].sets; }
  void bind_descriptor_buffers(std::span<const VkDescriptorBufferBindingInfoEXT> infos);

  // Around a dispatch or draw. The first returns whether it bound anything.
  bool bind_inputs(BindPoint point, const Workgroups& workgroups);
  void restore(BindPoint point);

  void set_render_bottom(Word bottom) noexcept { render_bottom_ = bottom; }
  // Before vkCmdExecuteCommands. A secondary learns its render area only now.
  void execute(const std::shared_ptr<Recording>& secondary);

  // A command could not be recorded, which vkEndCommandBuffer must report.
  bool failed = false;
  bool is_simultaneous = false;
  bool suspends_rendering = false;

 private:
  // A block in the heap, and the descriptor for it if it is bound through a descriptor buffer.
  struct Slot {
    const HostHeap::Generation* generation = nullptr;
    std::uint32_t block = 0;
    std::optional<std::uint32_t> descriptor;
  };
  struct Point {
    Point(VkCommandBuffer commands, BindPoint point) : watch(commands, point), sets(point) {}

    BufferWatch watch;
    BoundSets sets;
    ProgramPointer pipeline;
    std::array<ProgramPointer, 8> shaders;  // By the number of the stage's bit.
    FedProgram bound;                       // The sum of those.
    Block last_block;
    std::optional<Slot> last_slot;
  };

  void sum_programs(BindPoint point) noexcept;
  Slot write_block(bool for_buffers);
  void copy_count(const Slot& slot, const Workgroups& workgroups) const;
  void bind_slot(BindPoint point, const Slot& slot);
  // The calls that binding descriptor buffers undoes.
  void repeat_offsets(std::optional<std::uint32_t> except);
  void inherit(Word render_bottom, unsigned depth);

  HostFeed& feed_;
  VkCommandBuffer commands_;
  std::array<Point, kBindPoints> points_{Point(commands_, kGraphicsPoint),
                                         Point(commands_, kComputePoint),
                                         Point(commands_, kRayPoint)};
  BoundBuffers buffers_;
  UsedLayouts used_layouts_;

  Block block_;
  std::vector<HostHeap::Piece> pages_;
  std::uint32_t page_used_ = 0;

  Word render_bottom_ = 0;  // 0 in a secondary that continues another's render pass.
  // The blocks, and the nested secondaries, that then wait for it. Several primaries may bring it.
  std::vector<std::uint32_t> waiting_blocks_;
  std::vector<std::weak_ptr<Recording>> waiting_secondaries_;
  std::atomic<Word> inherited_bottom_ = 0;
};

// Calls record(Recording&). A command has no result, so running out of memory is noted for later.
template <class Record>
void with_recording(const Device& device, VkCommandBuffer commands, Record record) {
  const auto* found = device.feed->recordings.find(handle_bits(commands));
  if (found == nullptr) return;
  Recording& recording = **found;
  try {
    record(recording);
  } catch (const std::bad_alloc&) {
    recording.failed = true;
  }
}

}  // namespace shadermend::layer
