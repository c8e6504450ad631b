// GLSL's builtins on samplers and images. Each use has more forms than one instruction can show, so
// `emulate` finds it as a pattern.
#pragma once

#include <string_view>
#include <vector>

#include "spirv/link/library.hpp"

namespace shadermend {

std::vector<std::string_view> image_builtin_names();

// Adds to `module` a function with the signature of `function`, which calls the builtin `name` on
// its parameters. Returns 0 if the builtin has no such overload.
Id add_builtin_call(Module& module, std::string_view name, const Library::Function& function);

}  // namespace shadermend
