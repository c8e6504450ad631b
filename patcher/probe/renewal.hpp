// Tells the text that `probe` wrote into a rule file from what its owner has written there since.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace shadermend::probe {

// Starts the first line of that text, after "# ".
inline constexpr std::string_view kWrittenByProbe = "Written by `shadermend probe`";

// With a second line that holds a checksum for each rule.
std::string with_checksums(const std::string& text);

// `file` with the heading and the rules of `fresh` in the place of probe's earlier ones. A rule
// that its owner turned on or off stays so, and so does every line that they wrote, changed or
// deleted. Nothing if probe did not write the file.
std::optional<std::string> renewed(std::string_view file, std::string_view fresh);

}  // namespace shadermend::probe
