#include "cli/shell_word.hpp"

#include <algorithm>
#include <cctype>

#include "base/text.hpp"

namespace shadermend {

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-+=:,./@").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char letter : printable(text))
    word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + "'";
}

}  // namespace shadermend
