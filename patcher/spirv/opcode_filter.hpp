#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>

#include "spirv/words.hpp"

namespace shadermend {

// Opcodes for Module::for_each to stop at. Those from kFirstRare on pass or fail together.
class OpcodeFilter {
 public:
  using Key = std::uint8_t;
  static constexpr spv::Op kFirstRare = spv::OpReturnValue;
  // In place of an opcode's key: the instruction has changed, or what follows it has.
  static constexpr Key kEdited = 255;
  static constexpr Key key_of(spv::Op op) { return static_cast<Key>(std::min(op, kFirstRare)); }

  constexpr OpcodeFilter(std::initializer_list<spv::Op> opcodes = {}) {
    stops_[kEdited] = true;
    for (const spv::Op op : opcodes) add(op);
  }
  constexpr void add(spv::Op op) { stops_[key_of(op)] = true; }
  constexpr bool stops_at(Key key) const { return stops_[key]; }

 private:
  std::array<bool, 256> stops_{};
};

}  // namespace shadermend
