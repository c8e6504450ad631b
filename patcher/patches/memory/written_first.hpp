// Shared memory whose first contents no invocation can see.
#pragma once

#include <vector>

#include "spirv/analysis/entry_points.hpp"

namespace shadermend::patches {

// For each entry point, the Workgroup variables that the invocations write whole between them, each
// its own element, and that none reads until all have passed a barrier. Each list is sorted.
std::vector<std::vector<Id>> shared_written_first(std::span<const EntryPoint> entries,
                                                  const Usage& usage);

}  // namespace shadermend::patches
