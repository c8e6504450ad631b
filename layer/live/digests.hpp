// What tells whether a pipeline needs a new build. Each throws std::bad_alloc.
#pragma once

#include <span>

#include "live/mending.hpp"

namespace shadermend::layer {

// Cheap. While it stays the same, so does the code.
std::uint64_t inputs_digest(const Snapshot& snapshot, const Blueprint& blueprint,
                            std::span<const BuildPointer> libraries);
// Of the code itself.
std::uint64_t code_digest(const Preview& preview, std::span<const BuildPointer> libraries);
// Of that, and of what the engine could not do.
std::uint64_t tried_digest(const Preview& preview, std::span<const BuildPointer> libraries);

}  // namespace shadermend::layer
