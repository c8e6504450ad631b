// Makes shaders draw nothing: always, as the patch `hide` does, or under a condition.
#pragma once

#include <string>

#include "spirv/analysis/entry_points.hpp"
#include "spirv/ir/builder.hpp"

namespace shadermend {

struct Hidden {
  std::uint32_t entry_points = 0;
  std::string left;  // Why some entry point could not be hidden, or empty.
};

// Neither changes an execution mode: see drop_early_tests. Both throw Declined.
Hidden hide_always(Module& module);
// condition() may be evaluated several times, and need not give each invocation the same answer.
// Where it is false, the shader computes what it did before.
Hidden hide_if(Module& module, Callback<Value(Builder&)> condition);

// Early fragment tests write depth and stencil before the shader can discard.
bool has_early_tests(const EntryPoint& entry);
void drop_early_tests(const EntryPoint& entry);

// Whether transform feedback records the position, so that a change to it would outlast the draw.
bool captures_position(const EntryPoint& entry);

}  // namespace shadermend
