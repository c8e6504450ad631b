// Text from applications and shaders, which may hold any bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shadermend {

struct Character {
  char32_t code = 0;
  std::size_t bytes = 1;
  bool valid = false;  // Else it is one byte that is not UTF-8, and `code` is that byte.

  // It can neither end a line, nor steer a terminal, nor reorder the text around it.
  bool printable() const;
};
// `text` must not be empty.
Character first_character(std::string_view text);

// `text` with control characters and bytes that are not UTF-8 written as escapes.
std::string printable(std::string_view text);

// The pieces between separators, without empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

template <class Texts>
std::string joined(const Texts& texts, std::string_view separator = ", ") {
  std::string result;
  bool first = true;
  for (const auto& text : texts) {
    if (!first) result += separator;
    result += text;
    first = false;
  }
  return result;
}

// "1 site", "2 sites".
std::string counted(std::uint64_t count, std::string_view noun);

// The whole of `text` as a number.
std::optional<std::uint64_t> parse_unsigned(std::string_view text, int base);
// 16 hex digits of either case, with or without "0x".
std::optional<std::uint64_t> parse_hash(std::string_view text);

}  // namespace shadermend
