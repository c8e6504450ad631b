#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>

#include "base/inline.hpp"
#include "base/lanes.hpp"
#include "spirv/binary/words.hpp"

namespace shadermend {

// Opcodes for Module::for_each to stop at. Those from kFirstRare on pass or fail together.
class OpcodeFilter {
 public:
  using Key = std::uint8_t;
  static constexpr spv::Op kFirstRare = spv::OpUnreachable;
  static constexpr Key key_of(spv::Op op) { return static_cast<Key>(std::min(op, kFirstRare)); }
  // The number of keys that passing() looks at.
  static constexpr std::uint32_t kWidth = 2 * kLanes;

  OpcodeFilter(std::initializer_list<spv::Op> opcodes = {}) {
    for (const spv::Op op : opcodes) add(op);
  }
  void add(spv::Op op) { add(op, op); }
  void add(spv::Op first, spv::Op last) {
    // Opcodes of one kind are neighbours, and a range costs no more than one of them.
    if (count_ != 0 && first == latest_last_ + 1) {
      first = latest_first_;
      --count_;
    }
    if (count_ == ranges_.size()) {
      is_exact_ = false;
      count_ = 0;
      first = spv::OpUndef;
      last = kFirstRare;
    }
    latest_first_ = first;
    latest_last_ = last;
    // Shifted so that the range starts at the least signed value: one comparison then decides.
    Range& range = ranges_[count_++];
    range.shift = Lanes{} + static_cast<Key>(128 - key_of(first));
    range.last = Lanes{} + static_cast<Key>(128 + key_of(last) - key_of(first));
  }
  // Once it has been given too many ranges, it passes everything.
  bool is_exact() const { return is_exact_; }

  // Bit n tells whether keys[n] passes.
  SHADERMEND_INLINE std::uint32_t passing(const Key* keys) const {
    Lanes low;
    Lanes high;
    load_lanes(low, keys);
    load_lanes(high, keys + kLanes);
    Lanes low_fails = ~Lanes{};
    Lanes high_fails = low_fails;
    for (const Range& range : std::span(ranges_.data(), count_)) {
      low_fails &= Lanes(SignedLanes(low + range.shift) > SignedLanes(range.last));
      high_fails &= Lanes(SignedLanes(high + range.shift) > SignedLanes(range.last));
    }
    return ~(top_bits(low_fails) | top_bits(high_fails) << kLanes);
  }

 private:
  struct Range {
    Lanes shift;
    Lanes last;
  };
  std::array<Range, 16> ranges_;
  std::size_t count_ = 0;
  spv::Op latest_first_ = spv::OpNop;
  spv::Op latest_last_ = spv::OpNop;
  bool is_exact_ = true;
};

}  // namespace shadermend
