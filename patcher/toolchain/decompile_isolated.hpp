#pragma once

#include "toolchain/decompile.hpp"

namespace shadermend {

// decompile() in a child process, for a module that need not be valid. Throws DecompileError, also
// if SPIRV-Cross crashes or hangs.
std::string decompile_isolated(Words module);

}  // namespace shadermend
