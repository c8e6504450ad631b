// The builds that one command buffer has bound, and how often. It keeps them alive until the
// application resets or frees the buffer, which it may not do while the device still runs it.
#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "live/live_pipeline.hpp"

namespace shadermend::layer {

// As with the command buffer itself, one thread records at a time.
class BoundBuilds {
 public:
  // Throws std::bad_alloc.
  BoundBuilds() { make_room(kFirstRoom); }

  // The build to bind. It allocates only if the buffer has never held so many, and is null if that
  // fails. Linked shader objects must all be of one build, so they keep the first that was bound.
  [[gnu::always_inline]] const Build* bind(const LivePipeline& pipeline, bool is_linked,
                                           std::uint64_t uses) {
    const void* const key = is_linked ? static_cast<const void*>(&pipeline) : pipeline.peek();
    if (const std::uint32_t number = numbers_[place_of(key)]) [[likely]] {
      Entry& entry = entries_[number - 1];
      entry.uses += uses;
      return entry.build.get();
    }
    return bind_first(pipeline, is_linked, uses);
  }
  void execute(BoundBuilds& secondary) noexcept;

  // Returns whether it held any.
  bool reset() noexcept;
  void begin(bool is_one_time) { is_one_time_ = is_one_time; }
  void end() noexcept;
  // Counts the uses of its shaders, and returns whether it has any. Safe from any thread.
  bool submit(UseCount::Tick now) noexcept;

  // Its builds, if it looks as if the application will submit it again as it is. Safe from any
  // thread. Throws std::bad_alloc.
  std::vector<BuildPointer> kept_builds(bool application_records_again) const;

 private:
  static constexpr std::size_t kFirstRoom = 16;
  struct Entry {
    const void* key;
    std::uint64_t uses;
    BuildPointer build;
  };

  // Where `key` is in `numbers_`, or would go.
  [[gnu::always_inline]] std::size_t place_of(const void* key) const {
    auto place = static_cast<std::size_t>((handle_bits(key) * 0x9E3779B97F4A7C15U) >> 40) & mask_;
    while (numbers_[place] != 0 && entries_[numbers_[place] - 1].key != key) {
      place = (place + 1) & mask_;
    }
    return place;
  }
  const Build* bind_first(const LivePipeline& pipeline, bool is_linked,
                          std::uint64_t uses) noexcept;
  const Build* add(const void* key, BuildPointer build, std::uint64_t uses);
  void make_room(std::size_t entries);

  std::vector<Entry> entries_;
  std::vector<std::uint32_t> numbers_;  // A hash table of indices into `entries_`, plus 1.
  std::size_t mask_ = 0;
  bool is_one_time_ = false;
  std::atomic<std::uint64_t> submissions_{0};

  // Other threads read the entries only while this is set.
  mutable std::mutex mutex_;
  bool is_reusable_ = false;
};

}  // namespace shadermend::layer
