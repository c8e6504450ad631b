// What a file must keep within before toml++ may see it.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace shadermend {

struct Excess {
  std::size_t line;
  const char* cause;
};

// toml++ nests a table for each dot in a key and frees them by recursion, and it searches all
// arrays of tables for each [[name]]. Rules need neither, so only a few of each are let through, to
// get their own messages.
std::optional<Excess> first_excess(std::string_view text);

}  // namespace shadermend
