// Finds preprocessor directives, for the few decisions that come before glslang reads a file.
#pragma once

#include <string_view>
#include <vector>

namespace shadermend {

struct GlslDirective {
  std::size_t line = 0;
  std::size_t offset = 0;               // Of its '#'.
  std::vector<std::string_view> words;  // After the '#' and before any comment; at least one.
};

// Those in comments are left out. Conditions are not evaluated.
std::vector<GlslDirective> glsl_directives(std::string_view source);

}  // namespace shadermend
