// Most instructions compute, or use a plain variable, and so are safe for a discarded fragment and
// read no descriptor. One quick walk sets the others apart for the questions that take longer.
#pragma once

#include <vector>

#include "spirv/analysis/control_flow.hpp"

namespace shadermend::patches {

SHADERMEND_INLINE bool points_into_buffer(Value pointer) {
  const Instruction type = pointer.type().definition();
  return type.op() == spv::OpTypePointer && (type.word(2) == spv::StorageClassUniform ||
                                             type.word(2) == spv::StorageClassStorageBuffer);
}

class Suspects {
 public:
  // `ignored` is indexed by block. Those have no suspects.
  Suspects(const ControlFlow& flow, const std::vector<bool>& ignored);

  // In order, with the block's calls and its merge instruction, but not its terminator.
  std::span<const Instruction> in(BlockIndex index) const {
    return {all_.data() + ends_[index - 1], all_.data() + ends_[index]};
  }

 private:
  SmallVector<Instruction, 0> all_;
  SmallVector<std::uint32_t, 0> ends_;  // By block.
};

}  // namespace shadermend::patches
