#include "rules/toml_text.hpp"

#include <algorithm>
#include <initializer_list>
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

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// Removes spaces, and then `token` if it comes next.
bool take(std::string_view& text, std::string_view token) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  if (!text.starts_with(token)) return false;
  text.remove_prefix(token.size());
  return true;
}

// With another number, or with keys after it, it may be a slip for a rule's 'driver-version'.
bool starts_with_version_line(std::string_view text) {
  if (!take(text, "version") || !take(text, "=") || !take(text, "1")) return false;
  while (true) {
    if (take(text, "#")) text.remove_prefix(std::min(text.find('\n'), text.size()));
    if (!take(text, "\n") && !take(text, "\r")) break;
  }
  return text.empty() || text.starts_with("[[") || text.starts_with("version") ||
         text.starts_with(kByteOrderMark);
}

}  // namespace

std::vector<std::string_view> pasted_files(std::string_view text) {
  std::vector<std::string_view> files;
  std::size_t start = 0;
  char previous = '\0';  // The last character outside comments and spaces; none in an empty file.
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    const bool has_mark = rest.starts_with(kByteOrderMark);
    const bool after_value = previous == ']' || previous == '"' || previous == '\'';
    if ((has_mark && at != 0) || (after_value && rest.starts_with("[[rule]]")) ||
        ((after_value || previous == '\n') && rest[0] == 'v' && starts_with_version_line(rest))) {
      files.push_back(text.substr(start, at - start));
      start = at;
      previous = '\0';
    }
    if (has_mark) {
      at += kByteOrderMark.size();
    } else if (rest[0] == '#') {
      at = text.find('\n', at);
    } else {
      if (rest[0] != ' ' && rest[0] != '\t' &&
          (previous != '\0' || !trimmed(rest.substr(0, 1)).empty()))
        previous = rest[0];
      at = rest[0] == '"' || rest[0] == '\'' ? end_of_string(text, at) : at + 1;
    }
  }
  files.push_back(text.substr(start));
  return files;
}

std::string pasting_damage(std::string_view text) {
  std::string message;
  const auto look_for = [&](std::initializer_list<std::string_view> marks, const char* advice) {
    const auto is_there = [&](std::string_view mark) { return text.find(mark) != text.npos; };
    if (std::ranges::any_of(marks, is_there)) message += std::string("; ") + advice;
  };
  look_for({"```", "~~~"}, "delete the Markdown fence");
  look_for({"\u201c", "\u201d", "\u201e", "\u2018", "\u2019", "\u201a", "\u00ab", "\u00bb"},
           "retype the curly quotes as straight ones");
  look_for({"\u00a0", "\u202f", "\u2007"}, "retype the no-break space as a plain one");
  look_for({"\u200b", "\u200e", "\u2060", "\ufeff"}, "delete the invisible zero-width character");
  look_for({"\u2010", "\u2011", "\u2013", "\u2014", "\u2212"}, "retype the dash as a hyphen");
  return message;
}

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
