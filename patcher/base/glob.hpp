#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace shadermend {

// `*`, `?`, `[a-z]` and `[!a-z]`; a backslash keeps the next character as text. Unlike fnmatch, it
// does not recurse, allocate or heed the application's locale.
bool glob_matches(std::string_view glob, std::string_view text);
// A glob that matches `text`, and holds only printable characters.
std::string glob_for(std::string_view text);
// The runs of plain characters, each of which a text must contain to match.
std::vector<std::string> glob_literals(std::string_view glob);

}  // namespace shadermend
