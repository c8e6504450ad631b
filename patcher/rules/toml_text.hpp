// The text of a rule file before toml++ sees it, and after it has refused it.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shadermend {

struct Excess {
  std::size_t line;
  const char* cause;
};

// toml++ nests a table for each dot in a key and frees them by recursion, and it searches all
// arrays of tables for each [[name]]. Rules need neither, so only a few of each are let through, to
// get their own messages.
std::optional<Excess> first_excess(std::string_view text);

// The files that were pasted together into `text`: TOML allows one byte order mark and one
// `version`, and needs the line end that the last line of a file may lack.
std::vector<std::string_view> pasted_files(std::string_view text);

// What a chat, a web page or a word processor has left in `text`, as the end of a message that
// starts with "; ". Empty if there is nothing.
std::string pasting_damage(std::string_view text);

}  // namespace shadermend
