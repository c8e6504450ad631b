#pragma once

#include "spirv/binary/words.hpp"

namespace shadermend {

// A digest of a module's code that ignores its ids, debug information, generator, and binding and
// location numbers. Users store it, so it never changes: docs/reference/fingerprint.md defines it.
// The words need not be valid.
std::uint64_t fingerprint(Words module);

}  // namespace shadermend
