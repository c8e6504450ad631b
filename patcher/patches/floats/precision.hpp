// Taking a driver's liberties with floats away, as far as the device allows.
#pragma once

#include <map>

#include "pass/pass.hpp"

namespace shadermend::patches {

Feature preserve_feature(Word width);

// Where a device cannot preserve NaN at some width, Vulkan requires fast-math flags of that width
// to keep NotNaN, NotInf and NSZ.
class Precision {
 public:
  explicit Precision(const Pass& pass);

  // The flags that must stay for a type, if they are set.
  Word required_flags(Type type) const;
  // Returns whether that changed anything.
  bool tighten(Instruction instruction) const;

 private:
  const Pass& pass_;
  std::map<Id, Word> defaults_;  // By scalar type, the flags that every FPFastMathDefault has.
  bool has_fast_math_;
};

}  // namespace shadermend::patches
