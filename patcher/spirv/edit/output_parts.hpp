// The scalars and vectors that an output is made of, and a fragment shader's colours.
#pragma once

#include <vector>

#include "spirv/edit/variable_uses.hpp"

namespace shadermend {

// Far more than any device has locations for.
inline constexpr std::size_t kMaxOutputParts = 256;

// The Output variables that `entry` lists. Throws Declined if there are more than the limit.
SmallVector<Value> outputs_of(const EntryPoint& entry);

// A module may have 16-bit outputs and no other use of 16 bits, so these deal in 32.
struct OutputPart {
  Type wide_type() const;
  Value load(Builder& b) const;
  void store(Builder& b, Value wide) const;

  Value variable;
  Type type;
  std::vector<Word> path;
  Word location = 0;
  Word component = 0;  // The location's component at which it starts.
};

// Where a specialization constant sets an array's length, the array has as many parts as a device
// can have, and those past its end stand for its first. Throws Declined past the limit.
std::vector<OutputPart> parts_of(Value variable);

// The float parts of a fragment shader's outputs, builtins aside.
std::vector<OutputPart> color_outputs(const EntryPoint& entry);
// Only those that it may write: to load and store another would add a write.
std::vector<OutputPart> written_colors(const EntryPoint& entry, const VariableUses& uses);

// The components of an RGBA colour that the part holds.
Value color_for(const OutputPart& part, const std::array<double, 4>& color);

}  // namespace shadermend
