#pragma once

#include "support/arena.hpp"

namespace shadermend::layer {

// Copies a structure whose size is not known, by taking far more bytes than any structure of a
// pNext chain has, or as many as can be read. Throws std::bad_alloc.
void* copy_unknown_structure(Arena& arena, const void* structure);

}  // namespace shadermend::layer
