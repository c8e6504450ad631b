// Taking a builtin out of a block such as gl_PerVertex.
#pragma once

#include <vector>

#include "spirv/edit/builtins.hpp"

namespace shadermend {

// Each place that is a member leaves its block. One that the code uses becomes a variable of its
// own, in the same storage class and interfaces, with no decorations. Returns those, the places
// that were variables already, and any variable whose block is now empty. Throws Declined if the
// code handles such a block as a whole.
std::vector<Value> detach_members(Module& module, const std::vector<BuiltinPlace>& places);

}  // namespace shadermend
