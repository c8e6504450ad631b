// Edits that make a module say the same in forms that SPIRV-Cross carries over to GLSL.
#pragma once

#include "spirv/analysis/entry_points.hpp"

namespace shadermend {

// The module has this entry point and no other.
void prepare_for_glsl(const EntryPoint& entry, bool keep_names);

// Of derivatives, implicit samples and subgroup operations, and of the calls that may hold one.
std::vector<Id> results_that_need_neighbours(Module& module);

}  // namespace shadermend
