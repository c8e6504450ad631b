// A descriptor need only be valid if an invocation uses it, so a discard may be all that keeps a
// fragment from a buffer or an image that is gone. Nothing in a shader can test for that.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "patches/control/suspects.hpp"

namespace shadermend::patches {

class UnboundDescriptors {
 public:
  // Both are indexed by block. A use is proof unless a helper may be alone there, for which the
  // caller must stop dead quads in blocks that are not divergent.
  UnboundDescriptors(const ControlFlow& flow, const Suspects& suspects,
                     const std::vector<bool>& after_discard, const std::vector<bool>& divergent);

  // Whether it uses a descriptor that no fragment need have used on the way to `block`.
  bool may_be_used_by(Instruction instruction, BlockIndex block) const;

 private:
  using Key = std::pair<Id, Id>;  // A variable or a parameter, and the index into it if it has one.
  using Keys = SmallVector<Key, 4>;
  static Keys descriptors_of(Instruction instruction);

  const ControlFlow& flow_;
  // Of those that are proof; 0 if every fragment gets there.
  std::map<Key, BlockIndex> first_uses_;
};

// By block: whether only some of a quad's fragments may get there.
std::vector<bool> divergent_blocks(const ControlFlow& flow);

}  // namespace shadermend::patches
