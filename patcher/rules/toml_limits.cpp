#include "rules/toml_limits.hpp"

#include <algorithm>
#include <string>

#include "base/spelling.hpp"

namespace shadermend {
namespace {

// Where the string that opens at `at` ends.
std::size_t end_of_string(std::string_view text, std::size_t at) {
  const char quote = text[at];
  const std::string triple(3, quote);
  const std::string_view closer = text.substr(at, text.substr(at).starts_with(triple) ? 3 : 1);
  for (at += closer.size(); at < text.size() && !text.substr(at).starts_with(closer); ++at) {
    if (quote == '"' && text[at] == '\\') ++at;
  }
  at += closer.size();
  while (closer.size() == 3 && at < text.size() && text[at] == quote) ++at;
  return at;
}

bool opens_other_table(std::string_view text) {
  if (!text.starts_with("[[")) return false;
  const std::string_view name = text.substr(2, 16);
  return trimmed(name.substr(0, name.find(']'))) != "rule";
}

}  // namespace

std::optional<Excess> first_excess(std::string_view text) {
  constexpr unsigned kMaxDots = 32;
  constexpr unsigned kMaxOtherTables = 256;
  unsigned dots = 0;
  unsigned other_tables = 0;
  for (std::size_t at = 0; (at = text.find_first_of(".[#\"'", at)) != std::string_view::npos;) {
    const auto here = [&](const char* cause) {
      return Excess{1 + static_cast<std::size_t>(std::count(text.data(), &text[at], '\n')), cause};
    };
    if (text[at] == '#') {
      at = text.find('\n', at);
    } else if (text[at] == '.') {
      if (++dots > kMaxDots) return here("too many dots outside quotes; rules have no dotted keys");
      ++at;
    } else if (text[at] == '[') {
      if (opens_other_table(text.substr(at)) && ++other_tables > kMaxOtherTables) {
        return here("too many tables that are not [[rule]]");
      }
      at = text.find_first_not_of('[', at);
    } else {
      at = end_of_string(text, at);
    }
  }
  return std::nullopt;
}

}  // namespace shadermend
