#include "base/glob.hpp"

#include "base/text.hpp"

namespace shadermend {
namespace {

// Removes the first character of a glob, with the backslash before it.
char32_t take_literal(std::string_view& glob) {
  if (glob.size() > 1 && glob[0] == '\\') glob.remove_prefix(1);
  const Character character = first_character(glob);
  glob.remove_prefix(character.bytes);
  return character.code;
}

// Removes the "[...]" that starts `glob` and says whether it holds `code`. Nothing if it is open.
std::optional<bool> take_set(std::string_view& glob, char32_t code) {
  std::string_view rest = glob.substr(1);
  const bool negated = rest.starts_with('!') || rest.starts_with('^');
  if (negated) rest.remove_prefix(1);
  bool found = false;
  while (!rest.empty()) {
    const char32_t low = take_literal(rest);
    char32_t high = low;
    if (rest.size() > 1 && rest[0] == '-' && rest[1] != ']') {
      rest.remove_prefix(1);
      high = take_literal(rest);
    }
    found = found || (low <= code && code <= high);
    if (rest.starts_with(']')) {
      glob = rest.substr(1);
      return found != negated;
    }
  }
  return std::nullopt;
}

// Removes the part of `glob` that stands for one character, and says whether it matches `code`.
bool take_one(std::string_view& glob, char32_t code) {
  if (glob[0] == '?') {
    glob.remove_prefix(1);
    return true;
  }
  if (glob[0] == '[') {
    if (const std::optional<bool> found = take_set(glob, code)) return *found;
  }
  return take_literal(glob) == code;
}

}  // namespace

bool glob_matches(std::string_view glob, std::string_view text) {
  // Only the last star ever needs to take more.
  std::optional<std::string_view> after_star;
  std::string_view star_took_until;
  while (!text.empty()) {
    if (glob.starts_with('*')) {
      glob.remove_prefix(1);
      if (glob.empty()) return true;
      after_star = glob;
      star_took_until = text;
    } else if (const Character next = first_character(text);
               !glob.empty() && take_one(glob, next.code)) {
      text.remove_prefix(next.bytes);
    } else if (after_star) {
      star_took_until.remove_prefix(first_character(star_took_until).bytes);
      glob = *after_star;
      text = star_took_until;
    } else {
      return false;
    }
  }
  return glob.find_first_not_of('*') == std::string_view::npos;
}

std::string glob_for(std::string_view text) {
  std::string glob;
  while (!text.empty()) {
    const Character character = first_character(text);
    if (std::string_view("*?[\\").find(text[0]) != std::string_view::npos) glob += '\\';
    glob += character.printable() ? text.substr(0, character.bytes) : "?";
    text.remove_prefix(character.bytes);
  }
  return glob;
}

std::vector<std::string> glob_literals(std::string_view glob) {
  std::vector<std::string> literals(1);
  while (!glob.empty()) {
    if (glob[0] == '*' || glob[0] == '?') {
      glob.remove_prefix(1);
    } else if (glob[0] != '[' || !take_set(glob, 0).has_value()) {
      if (glob.size() > 1 && glob[0] == '\\') glob.remove_prefix(1);
      literals.back() += glob[0];
      glob.remove_prefix(1);
      continue;
    }
    if (!literals.back().empty()) literals.emplace_back();
  }
  if (literals.back().empty()) literals.pop_back();
  return literals;
}

}  // namespace shadermend
