#include "toolchain/glsl_floats.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace shadermend {
namespace {

bool is_decimal_digit(char c) { return c >= '0' && c <= '9'; }

bool continues_token(char c) {
  return is_decimal_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

bool starts_number(std::string_view text) {
  return is_decimal_digit(text[0]) ||
         (text[0] == '.' && text.size() > 1 && is_decimal_digit(text[1]));
}

// Of the comment, directive, string, name, number or other character that `text` starts with.
std::size_t token_size(std::string_view text) {
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
  if (text.starts_with("//") || text[0] == '#') return std::min(text.find('\n'), text.size());
  std::size_t size = 1;
  if (text[0] == '"') {
    while (size < text.size() && text[size] != '"') size += text[size] == '\\' ? 2 : 1;
    return std::min(size + 1, text.size());
  }
  const bool is_number = starts_number(text);
  if (!is_number && !continues_token(text[0])) return 1;
  for (; size < text.size(); ++size) {
    const char c = text[size];
    const bool is_sign = (c == '+' || c == '-') && (text[size - 1] == 'e' || text[size - 1] == 'E');
    if (!continues_token(c) && !(is_number && (c == '.' || is_sign))) break;
  }
  return size;
}

template <class Real>
std::string shortest_literal(Real value) {
  const bool is_plain = value == 0 || (value >= Real{1} / 16384 && value < Real{1 << 24});
  std::array<char, 48> buffer{};
  char* const end =
      std::to_chars(buffer.data(), buffer.data() + buffer.size(), value,
                    is_plain ? std::chars_format::fixed : std::chars_format::scientific)
          .ptr;
  const std::string text(buffer.data(), end);
  return text.find_first_of(".e") == text.npos ? text + ".0" : text;
}

// `token` itself, unless all of it is a literal that Real can hold.
template <class Real, class Written>
std::string respelled(std::string_view token) {
  Real value = 0;
  const auto [end, error] = std::from_chars(token.data(), token.data() + token.size(), value);
  if (error != std::errc() || end != token.data() + token.size()) return std::string(token);
  return shortest_literal<Written>(value);
}

template <class Written>
std::string with_floats_as(std::string_view source) {
  std::string result;
  result.reserve(source.size());
  while (!source.empty()) {
    const std::string_view token = source.substr(0, token_size(source));
    source.remove_prefix(token.size());
    if (!starts_number(token) || token.find_first_of(".eE") == token.npos) {
      result += token;
    } else if (token.ends_with("lf")) {
      result += respelled<double, double>(token.substr(0, token.size() - 2)) + "lf";
    } else {
      result += respelled<float, Written>(token);
    }
  }
  return result;
}

}  // namespace

std::string with_short_floats(std::string_view source) { return with_floats_as<float>(source); }
std::string with_exact_floats(std::string_view source) { return with_floats_as<double>(source); }

}  // namespace shadermend
