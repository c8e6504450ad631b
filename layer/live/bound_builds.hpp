// The builds that one command buffer has bound, and how often. It keeps substitutes alive until the
// application resets or frees the buffer, which it may not do while the device still runs it.
#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "live/live_pipeline.hpp"
#include "support/bind_map.hpp"

namespace shadermend::layer {

// What one of the application's handles stands for.
struct LiveHandle {
  std::shared_ptr<LivePipeline> pipeline;
  std::uint32_t index = 0;  // Among a build's handles.
  bool is_linked = false;
  VkShaderStageFlagBits stage{};  // Of a shader object.
};
using LivePipelines = BindMap<LiveHandle, 14>;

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
  // The same for a pipeline, but null unless it is in the first slot that it could have.
  [[gnu::always_inline]] const std::uint64_t* bind_at_first_try(std::uint64_t own) {
    Slot& slot = slots_[first_place(own) & mask_];
    if (slot.key != own || slot.kind != Kind::Pipeline) [[unlikely]]
      return nullptr;
    ++slot.uses;
    return &slot.value;
  }
  // For a pipeline with no substitute. Its build lies in memory that is seldom in the cache, so it
  // is not looked for while recording.
  void bind_own_first(std::uint64_t own) noexcept;
  // It allocates only if the buffer has never held so many, and returns `own` if that fails.
  std::uint64_t bind_first(Kind kind, std::uint64_t own, const LiveHandle& live) noexcept;
  void execute(const LivePipelines& pipelines, BoundBuilds& secondary) noexcept;

  // Returns whether it held any.
  bool reset() noexcept;
  void begin(bool is_one_time) {
    is_one_time_ = is_one_time;
    was_watched = false;
  }
  void end(const LivePipelines& pipelines) noexcept;
  // Counts the uses of its shaders, and returns whether it has any. Safe from any thread.
  bool submit(const LivePipelines& pipelines, UseCount::Tick now) noexcept;

  // Its builds, if it looks as if the application will submit it again as it is. Safe from any
  // thread. Throws std::bad_alloc.
  std::vector<BuildPointer> kept_builds(bool application_records_again) const;

  // Of this recording, for the shortcut of binds.
  bool was_watched = false;
  VkCommandBuffer lane_owner = nullptr;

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
    BuildPointer build;  // Null for a pipeline's own that has not been looked for.
    Slot* slot;
    bool counts_uses;
  };

  static std::size_t first_place(std::uint64_t key) {
    return static_cast<std::size_t>((key * 0x9E3779B97F4A7C15U) >> 40);
  }
  // Where the key is, or would go.
  [[gnu::always_inline]] Slot& slot_of(Kind kind, std::uint64_t key) {
    for (std::size_t place = first_place(key);; ++place) {
      Slot& slot = slots_[place & mask_];
      if ((slot.key == key && slot.kind == kind) || slot.kind == Kind::None) [[likely]]
        return slot;
    }
  }
  // Calls visit(Entry&, const BuildPointer&) for each that counts uses and whose build is still
  // there.
  template <class Visit>
  void for_each_used(const LivePipelines& pipelines, Visit visit);
  // These throw std::bad_alloc.
  void add(const Slot& slot, BuildPointer build, bool counts_uses);
  BuildPointer linked_build(const LivePipeline& pipeline);
  void make_room(std::size_t entries);

  std::vector<Slot> slots_;
  std::size_t mask_ = 0;
  std::vector<Entry> entries_;
  bool is_one_time_ = false;
  bool lacks_builds_ = false;  // Some entry may have none.
  std::atomic<std::uint64_t> submissions_{0};

  // Other threads read the entries only while this is set.
  mutable std::mutex mutex_;
  bool is_reusable_ = false;
};

}  // namespace shadermend::layer
