// The words that one dispatch or draw reads: the block of pass/host_layout.hpp as far as it is
// used, and then its transient ranges.
#pragma once

#include <array>
#include <vector>

#include "bindings/bound_sets.hpp"
#include "bindings/host_feed.hpp"

namespace shadermend::layer {

// What a command says of its workgroups.
struct Workgroups {
  std::array<Word, 3> count{};
  // For an indirect command, in place of `count`.
  VkBuffer buffer = VK_NULL_HANDLE;
  VkDeviceSize offset = 0;
  Word stride = 0;
};

// Throws std::bad_alloc.
class Block {
 public:
  // It holds only what `program` reads, so that it seldom differs from the one before.
  void fill(const FedProgram& program, BindPoint point, const Workgroups& workgroups,
            Word render_bottom, const BoundSets& sets);
  // Writes it to the heap, where its positions and addresses then count from.
  void write(HostHeap& heap, const HostHeap::Generation& generation, std::uint32_t offset) const;

  std::uint32_t bytes() const { return static_cast<std::uint32_t>(words_.size() * sizeof(Word)); }
  bool operator==(const Block&) const = default;

 private:
  void add_set(const FedProgram& program, Word set, const BoundSets& sets);
  void add_pushed_ranges(const HostFeed& feed, const SetLayout& layout, Word set,
                         const BoundSets& sets);

  std::vector<Word> words_;
  Word set_count_ = 0;
  bool points_at_itself_ = false;  // For the count of a direct mesh draw.
};

}  // namespace shadermend::layer
