// Checks of indices into arrays, vectors and matrices.
#pragma once

#include "instrument/latches.hpp"

namespace shadermend {

// With robust access, an application may count on what lies past the end of a buffer's array.
enum class BufferChecks : std::uint8_t { None, SizedArrays, AllArrays };

// Returns whether `buffers` made a difference.
bool check_indices(Latches& latches, BufferChecks buffers);

}  // namespace shadermend
