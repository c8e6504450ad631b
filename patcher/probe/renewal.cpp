#include "probe/renewal.hpp"

#include <span>
#include <vector>

#include "base/digest.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "spirv/binary/words.hpp"

namespace shadermend::probe {
namespace {

constexpr std::string_view kChecksumLine =
    "# It renews its lines unless they are edited. Count and checksum: ";

// An editor may change line ends and trailing spaces unasked.
std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines = split(text, "\r\n");
  for (std::string_view& line : lines) line = trimmed(line);
  std::erase(lines, std::string_view());
  return lines;
}

std::string checksum_line(std::span<const std::string_view> lines) {
  Digest digest;
  for (const std::string_view line : lines) digest.add(line);
  return std::string(kChecksumLine) + std::to_string(lines.size()) + " " +
         hash_text(digest.value());
}

// A key there belongs to the last of probe's rules, and so is an edit of it.
bool starts_with_key(std::span<const std::string_view> lines) {
  for (const std::string_view line : lines) {
    if (line[0] != '#') return line[0] != '[' && !line.starts_with("version");
  }
  return false;
}

}  // namespace

std::string with_checksum(const std::string& text) {
  const std::size_t second_line = text.find('\n') + 1;
  return text.substr(0, second_line) + checksum_line(lines_of(text)) + "\n" +
         text.substr(second_line);
}

std::optional<std::string> renewed(std::string_view file, std::string_view fresh) {
  if (trimmed(file).empty()) return std::string(fresh);
  const std::size_t start = file.rfind("# " + std::string(kWrittenByProbe));
  if (start == file.npos) return std::nullopt;
  std::vector<std::string_view> lines = lines_of(file.substr(start));
  if (lines.size() < 2 || !lines[1].starts_with(kChecksumLine)) return std::nullopt;
  const std::string_view stated = lines[1];
  lines.erase(lines.begin() + 1);
  const std::string_view numbers = stated.substr(kChecksumLine.size());
  const std::uint64_t count = parse_unsigned(numbers.substr(0, numbers.find(' ')), 10).value_or(0);
  if (count == 0 || count > lines.size()) return std::nullopt;
  const auto own = std::span(lines).first(static_cast<std::size_t>(count));
  if (stated != checksum_line(own) || starts_with_key(std::span(lines).subspan(own.size()))) {
    return std::nullopt;
  }
  const std::size_t end =
      file.find('\n', static_cast<std::size_t>(own.back().data() - file.data()));
  const std::string_view after = end == file.npos ? "" : file.substr(end + 1);
  return std::string(file.substr(0, start)) + std::string(fresh) + std::string(after);
}

}  // namespace shadermend::probe
