// SPIR-V to GLSL, through SPIRV-Cross. The target is shadermend_compiler, which the layer never
// links.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "spirv/binary/words.hpp"

namespace shadermend {

// The text is the cause, without a file's name.
class DecompileError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct DecompileOptions {
  // Only the entry points of this name. Else the text has one shader after another for all of them.
  std::optional<std::string> entry;
  bool keep_names = true;
  bool keep_unused = true;  // Descriptors that no code uses.
};

// GLSL that compile_glsl() takes back with no stage or version given: its pragmas hold those and
// all else that GLSL cannot say. SPIRV-Cross trusts its input, so a module that is not valid may
// crash it. Throws DecompileError.
std::string decompile(Words module, const DecompileOptions& options = {});

}  // namespace shadermend
