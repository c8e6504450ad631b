#include "bindings/block.hpp"

#include <algorithm>

#include "bindings/set_contents.hpp"

namespace shadermend::layer {
namespace {

std::array<Word, 2> halves_of(VkDeviceAddress address) {
  return {static_cast<Word>(address), static_cast<Word>(address >> 32)};
}

}  // namespace

void Block::fill(const FedProgram& program, BindPoint point, const Workgroups& workgroups,
                 Word render_bottom, const BoundSets& sets) {
  const PrivateLayout& layout = *program.layout;
  set_count_ = program.inputs.has_any(kSetInputs) ? layout.host.own_set : 0;
  words_.assign(host_block::row_of(set_count_), 0);
  points_at_itself_ = false;

  if (program.inputs.has(HostInput::WorkgroupCount)) {
    std::ranges::copy(workgroups.count, &words_[host_block::kWorkgroupCount]);
    points_at_itself_ = point == kGraphicsPoint && workgroups.buffer == VK_NULL_HANDLE;
    if (point == kGraphicsPoint && workgroups.buffer != VK_NULL_HANDLE) {
      const Device& device = layout.feed.device;
      const VkBufferDeviceAddressInfo info{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                           workgroups.buffer};
      const VkDeviceAddress address = device.next.GetBufferDeviceAddressKHR(device.handle, &info);
      std::ranges::copy(halves_of(address + workgroups.offset), &words_[host_block::kCountAddress]);
      words_[host_block::kCountStride] = workgroups.stride;
    }
  }
  if (program.inputs.has(HostInput::RenderArea)) words_[host_block::kRenderBottom] = render_bottom;
  for (Word set = 0; set < set_count_; ++set) add_set(program, set, sets);
}

void Block::add_set(const FedProgram& program, Word set, const BoundSets& sets) {
  const HostFeed& feed = program.layout->feed;
  const SetLayout* layout = program.layout->sets[set].get();
  if (layout == nullptr || !layout->has_inputs()) return;
  const Word row = host_block::row_of(set);
  const std::size_t first = words_.size();
  // Libraries with independent sets may each be within the limit that their link is past.
  if (program.inputs.has(HostInput::BufferRanges) &&
      first - host_block::row_of(set_count_) + layout->transient <= kMostTransientRanges) {
    words_[row + host_block::kTransientRanges] = static_cast<Word>(first);
    words_.resize(first + static_cast<std::size_t>(layout->transient));
  }
  if (layout->is_pushed) {
    if (words_.size() != first) add_pushed_ranges(feed, *layout, set, sets);
    return;
  }

  // A set that the shaders do not use may be missing, or have another layout.
  const BoundSets::Bound bound = sets.bound_at(set);
  const auto contents = feed.sets.find(bound.set);
  if (!contents) return;
  words_[row + host_block::kStoredRanges] = contents->stored_ranges();
  words_[row + host_block::kVariableCount] = contents->variable_count();
  const std::span<const BufferRange> ranges = contents->dynamic_ranges();
  for (std::size_t i = 0; i < std::min(ranges.size(), words_.size() - first); ++i) {
    const auto place = static_cast<std::size_t>(layout->offset_places[i]);
    words_[first + i] =
        ranges[i].after(place < bound.dynamic_offsets.size() ? bound.dynamic_offsets[place] : 0);
  }
}

// They are the last words so far.
void Block::add_pushed_ranges(const HostFeed& feed, const SetLayout& layout, Word set,
                              const BoundSets& sets) {
  const std::span<Word> ranges = std::span(words_).last(static_cast<std::size_t>(layout.transient));
  sets.for_each_push(set, [&](const VkDescriptorUpdateTemplateEntry& where, const void* data) {
    const DescriptorBinding* binding = layout.find(where.dstBinding);
    if (where.descriptorType != VK_DESCRIPTOR_TYPE_STORAGE_BUFFER || binding == nullptr ||
        binding->ranges == Ranges::None) {
      return;
    }
    const std::size_t first = std::size_t{binding->first_range} + where.dstArrayElement;
    for (std::size_t i = 0; i < where.descriptorCount && first + i < ranges.size(); ++i) {
      ranges[first + i] = BufferRange::of(feed, buffer_descriptor(where, data, i)).after(0);
    }
  });
}

void Block::write(HostHeap& heap, const HostHeap::Generation& generation,
                  std::uint32_t offset) const {
  std::array<Word, host_block::kWords> rows{};
  const Word row_words = host_block::row_of(set_count_);
  std::copy_n(words_.begin(), row_words, rows.begin());
  for (Word set = 0; set < set_count_; ++set) {
    rows.at(host_block::row_of(set) + host_block::kTransientRanges) += offset / Word{sizeof(Word)};
  }
  if (points_at_itself_) {
    std::ranges::copy(halves_of(generation.buffer->address() + offset),
                      &rows[host_block::kCountAddress]);
  }
  heap.write(offset, std::span(rows).first(row_words));
  if (words_.size() == row_words) return;
  heap.write(offset + row_words * Word{sizeof(Word)}, std::span(words_).subspan(row_words));
}

}  // namespace shadermend::layer
