#pragma once

#include <optional>
#include <string>

#include "pass/apply.hpp"

namespace shadermend {

// How two of ShaderResult::errors start.
inline constexpr std::string_view kUnreadableInput = "left as it is";
inline constexpr std::string_view kInvalidOutput = "the patched code is invalid";

// Shipped shaders are often invalid already, so output is at fault only if it fails and `input`
// passes. Then `patched` loses its words, its patches count as declined, and the result says why.
std::optional<std::string> undo_if_invalid(Patched& patched, Words input, Features features);

}  // namespace shadermend
