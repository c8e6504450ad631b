// Tells the text that `probe` wrote into a rule file from what its owner has written there since.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace shadermend::probe {

// Starts the first line of that text, after "# ".
inline constexpr std::string_view kWrittenByProbe = "Written by `shadermend probe`";

// With a second line that says how long it is, and holds its checksum.
std::string with_checksum(const std::string& text);

// `file` with `fresh` in the place of that text, and all before and after it kept. Nothing if the
// text is not there as it was written.
std::optional<std::string> renewed(std::string_view file, std::string_view fresh);

}  // namespace shadermend::probe
