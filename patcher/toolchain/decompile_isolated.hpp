// Decompiling in a child process, for a module that need not be valid. Both calls throw
// DecompileError, also if SPIRV-Cross crashes or hangs.
#pragma once

#include "toolchain/decompile.hpp"

namespace shadermend {

std::string decompile_isolated(Words module, const DecompileOptions& options = {});

struct EditableGlsl {
  std::string text;
  std::string failure;  // Why it cannot replace the module as it stands. Usually empty.
};

// The GLSL of round_trip(), which has been compiled again to check it.
EditableGlsl decompile_for_editing(Words module);

}  // namespace shadermend
