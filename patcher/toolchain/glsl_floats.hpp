// Two spellings of the float literals in GLSL. Comments, strings and directives stay as they are.
#pragma once

#include <string>
#include <string_view>

namespace shadermend {

// Each as the shortest text that reads back to the same bits: 0.1 for 0.10000000149011612.
std::string with_short_floats(std::string_view source);

// The reverse. glslang computes with constants in double precision, from the literal's own digits,
// so it would take double(0.1) for 0.1lf.
std::string with_exact_floats(std::string_view source);

}  // namespace shadermend
