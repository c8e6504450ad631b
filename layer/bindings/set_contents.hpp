// What shaders may ask of one descriptor set: its variable count, and its storage buffers' ranges.
#pragma once

#include "bindings/host_feed.hpp"

namespace shadermend::layer {

struct BufferRange {
  // A null descriptor has none.
  static BufferRange of(const HostFeed& feed, const VkDescriptorBufferInfo& descriptor);
  // The buffer's end cuts a range short where an application moves a whole-size range.
  Word after(std::uint32_t dynamic_offset) const;

  VkDeviceSize range = 0;
  VkDeviceSize to_end = 0;  // From the descriptor's offset.
};

// Its descriptors are at `data` + `where.offset`, as for an update template.
VkDescriptorBufferInfo buffer_descriptor(const VkDescriptorUpdateTemplateEntry& where,
                                         const void* data, std::size_t index);

// The application keeps two threads from using one descriptor at once, so this needs no lock.
class SetContents {
 public:
  // Throws std::bad_alloc.
  SetContents(HostFeed& feed, std::shared_ptr<const SetLayout> layout, Word variable_count);
  ~SetContents() { feed_.heap.release(table_); }
  SetContents(const SetContents&) = delete;
  SetContents& operator=(const SetContents&) = delete;

  void write(const VkDescriptorUpdateTemplateEntry& where, const void* data);
  void copy(const SetContents& source, const VkCopyDescriptorSet& where);

  Word variable_count() const { return variable_count_; }
  // The position of its stored ranges in the heap, in words.
  Word stored_ranges() const { return table_.offset / Word{sizeof(Word)}; }
  std::span<const BufferRange> dynamic_ranges() const { return dynamic_; }

 private:
  // Some descriptors that follow each other, as far as the set has ranges for them.
  struct Run {
    Ranges kind = Ranges::None;
    Word first = 0;
    Word count = 0;
  };
  Run run_of(Word binding, Word element, Word count) const;
  std::uint32_t offset_of(Word range) const { return table_.offset + range * Word{sizeof(Word)}; }

  HostFeed& feed_;
  std::shared_ptr<const SetLayout> layout_;
  Word variable_count_;
  std::uint64_t stored_ = 0;
  HostHeap::Piece table_;
  std::vector<BufferRange> dynamic_;
};

}  // namespace shadermend::layer
