// Limits on deep types and calls, on which SPIRV-Tools takes quadratic or exponential time.
#pragma once

#include <optional>
#include <string>

#include "spirv/binary/words.hpp"

namespace shadermend {

inline constexpr std::size_t kMaxCallDepth = 1024;
// With nested structures written out. An array counts as one element.
inline constexpr std::size_t kMaxTypeMembers = std::size_t{1} << 20;

// Whether it is past kMaxTypeNesting or kMaxCallDepth. It need not be valid.
std::optional<std::string> depth_complaint(Words module);
// The same with pointers counted as nesting, or past kMaxTypeMembers. Only SPIRV-Tools needs those.
std::optional<std::string> tools_limit_complaint(Words module);

}  // namespace shadermend
