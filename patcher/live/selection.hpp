#pragma once

#include <span>

#include "ipc/messages.hpp"

namespace shadermend::live {

// What the user means by `word`: "all", a hash, a name, or the start of one. Throws
// std::runtime_error if it fits none of `shaders`, or several.
ipc::Selector select_shaders(std::string_view word, std::span<const ipc::ShaderInfo> shaders);

// "every shader", "shader HASH" or "shader NAME".
std::string selection_text(const ipc::Selector& selector);

}  // namespace shadermend::live
