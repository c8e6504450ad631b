// Shared memory whose first contents no invocation can see.
#pragma once

#include <vector>

#include "spirv/analysis/entry_points.hpp"

namespace shadermend::patches {

// The Workgroup variables that the invocations write whole between them, each its own element, and
// that none reads until all have passed a barrier. Sorted.
std::vector<Id> shared_written_first(const EntryPoint& entry, const Usage& usage);

}  // namespace shadermend::patches
