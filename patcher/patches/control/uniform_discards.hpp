// A flag for the whole draw can say that a descriptor is not bound, and nothing in the shader can
// test that. A discard on such a flag takes whole quads, so it needs no mending and can stay.
#pragma once

#include <optional>
#include <set>

#include "spirv/analysis/control_flow.hpp"

namespace shadermend::patches {

class QuadUniformDiscards {
 public:
  explicit QuadUniformDiscards(const ControlFlow& flow) : flow_(flow), module_(flow.module()) {}

  // Whether the fragments of a quad plainly reach this block together or not at all, and the module
  // has descriptors that they need not read on the way.
  bool may_guard_descriptor(BlockIndex block);

 private:
  bool is_uniform(Value value);
  bool loads_uniform(Value pointer);
  Value only_stored_value(Value local);
  void survey();

  const ControlFlow& flow_;
  Module& module_;
  bool is_surveyed_ = false;
  std::set<Id> entries_;
  std::size_t descriptors_ = 0;  // An array counts as two.
  std::optional<IdMap> stores_;
  // For one question.
  std::set<Id> buffers_read_;
  unsigned steps_left_ = 0;
};

}  // namespace shadermend::patches
