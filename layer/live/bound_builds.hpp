// The builds that one command buffer has bound, and how often. It keeps them alive until the
// application resets or frees the buffer, which it may not do while the device still runs it.
#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "live/live_pipeline.hpp"

namespace shadermend::layer {

// What one of the application's handles stands for.
struct LiveHandle {
  std::shared_ptr<LivePipeline> pipeline;
  std::uint32_t index = 0;  // Among a build's handles.
  bool is_linked = false;
  VkShaderStageFlagBits stage{};  // Of a shader object.
};

// As with the command buffer itself, one thread records at a time.
class BoundBuilds {
 public:
  // What a key is. The last two are the layer's own pointers.
  enum class Kind : std::uint8_t { None, Pipeline, ShaderObject, LinkedShaders, ExecutedBuild };

  // Throws std::bad_alloc.
  BoundBuilds() { make_room(kFirstRoom); }
  ~BoundBuilds();
  BoundBuilds(const BoundBuilds&) = delete;
  BoundBuilds& operator=(const BoundBuilds&) = delete;

  // A handle keeps its first build until the recording ends, so binding it again is one look-up.
  // Returns the driver's handle, or 0 for one that is new here.
  [[gnu::always_inline]] std::uint64_t bind_again(Kind kind, std::uint64_t own) {
    Slot& slot = slot_of(kind, own);
    ++slot.uses;
    return slot.value;
  }
  // It allocates only if the buffer has never held so many, and returns `own` if that fails.
  std::uint64_t bind_first(Kind kind, std::uint64_t own, const LiveHandle& live) noexcept;
  void execute(BoundBuilds& secondary) noexcept;

  // Returns whether it held any.
  bool reset() noexcept;
  void begin(bool is_one_time) {
    is_one_time_ = is_one_time;
    was_watched = false;
  }
  void end() noexcept;
  // Counts the uses of its shaders, and returns whether it has any. Safe from any thread.
  bool submit(UseCount::Tick now) noexcept;

  // Its builds, if it looks as if the application will submit it again as it is. Safe from any
  // thread. Throws std::bad_alloc.
  std::vector<BuildPointer> kept_builds(bool application_records_again) const;

  // Of this recording, for bind_shortcut.hpp.
  bool was_watched = false;
  VkCommandBuffer shortcut_owner = nullptr;

 private:
  static constexpr std::size_t kFirstRoom = 16;
  // In a hash table. A free one has the value 0, and its uses mean nothing.
  struct Slot {
    std::uint64_t key = 0;
    std::uint64_t value = 0;  // The driver's handle; for LinkedShaders, the index of the entry.
    std::uint32_t uses = 0;
    Kind kind = Kind::None;
  };
  struct Entry {
    BuildPointer build;
    Slot* slot;
    bool counts_uses;
  };

  // Where the key is, or would go.
  [[gnu::always_inline]] Slot& slot_of(Kind kind, std::uint64_t key) {
    for (auto place = static_cast<std::size_t>((key * 0x9E3779B97F4A7C15U) >> 40);; ++place) {
      Slot& slot = slots_[place & mask_];
      if ((slot.key == key && slot.kind == kind) || slot.kind == Kind::None) [[likely]]
        return slot;
    }
  }
  // These throw std::bad_alloc.
  void add(const Slot& slot, BuildPointer build, bool counts_uses);
  BuildPointer linked_build(const LivePipeline& pipeline);
  void make_room(std::size_t entries);

  std::vector<Slot> slots_;
  std::size_t mask_ = 0;
  std::vector<Entry> entries_;
  bool is_one_time_ = false;
  std::atomic<std::uint64_t> submissions_{0};

  // Other threads read the entries only while this is set.
  mutable std::mutex mutex_;
  bool is_reusable_ = false;
};

}  // namespace shadermend::layer
