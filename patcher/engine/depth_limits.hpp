// SPIRV-Tools takes quadratic or exponential time on deep types and calls, so it never gets them.
#pragma once

#include <optional>
#include <string>

#include "spirv/words.hpp"

namespace shadermend {

inline constexpr std::size_t kMaxCallDepth = 1024;
// With nested structures written out. An array counts as one element.
inline constexpr std::size_t kMaxTypeMembers = std::size_t{1} << 20;

// Which of these, or kMaxTypeNesting, the module is past. It need not be valid.
std::optional<std::string> depth_complaint(Words module);

}  // namespace shadermend
