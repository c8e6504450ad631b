#include "probe/renewal.hpp"

#include "base/digest.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "spirv/binary/words.hpp"

namespace shadermend::probe {
namespace {

constexpr std::string_view kLastLine = "# probe renews the lines above unless they are edited: ";

// An editor may change line ends and trailing spaces unasked.
std::string checksum(std::string_view text) {
  Digest digest;
  for (const std::string_view line : split(text, "\r\n")) {
    if (!trimmed(line).empty()) digest.add(trimmed(line));
  }
  return hash_text(digest.value());
}

// A key there belongs to the last of probe's rules, and so is an edit of it.
bool starts_with_key(std::string_view text) {
  for (std::string_view line : split(text, "\r\n")) {
    line = trimmed(line);
    if (line.empty() || line[0] == '#') continue;
    return line[0] != '[' && !line.starts_with("version");
  }
  return false;
}

}  // namespace

std::string with_checksum(const std::string& text) {
  return text + "\n" + std::string(kLastLine) + checksum(text) + "\n";
}

std::optional<std::string> renewed(std::string_view file, std::string_view fresh) {
  if (trimmed(file).empty()) return std::string(fresh);
  const std::size_t last_line = file.rfind(kLastLine);
  const std::size_t start = file.rfind("# " + std::string(kWrittenByProbe), last_line);
  if (last_line == file.npos || start == file.npos) return std::nullopt;
  const std::string_view rest = file.substr(last_line + kLastLine.size());
  const std::size_t line_end = rest.find('\n');
  const std::string_view after = line_end == rest.npos ? "" : rest.substr(line_end + 1);
  if (trimmed(rest.substr(0, line_end)) != checksum(file.substr(start, last_line - start)) ||
      starts_with_key(after)) {
    return std::nullopt;
  }
  return std::string(file.substr(0, start)) + std::string(fresh) + std::string(after);
}

}  // namespace shadermend::probe
