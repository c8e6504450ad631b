#include "pass/option_value.hpp"

#include <array>
#include <charconv>

#include "base/spelling.hpp"

namespace shadermend {
namespace {

std::string number_text(double number) {
  const auto whole = static_cast<std::int64_t>(number);
  if (static_cast<double>(whole) == number) return std::to_string(whole);
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr};
}

std::vector<std::string_view> keywords_of(const Option& option) {
  std::vector<std::string_view> keywords;
  for (std::string_view rest = option.keywords; !rest.empty();) {
    keywords.push_back(rest.substr(0, rest.find('|')));
    rest.remove_prefix(std::min(rest.size(), keywords.back().size() + 1));
  }
  return keywords;
}

std::optional<double> parse_number(std::string_view text, OptionType type) {
  if (text.starts_with('+')) text.remove_prefix(1);
  const char* const end = text.data() + text.size();
  double real = 0;
  std::int64_t whole = 0;
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  const auto [stop, error] =
      type == OptionType::Real
          ? std::from_chars(text.data(), end, real)
          : std::from_chars(text.data() + (is_hex ? 2 : 0), end, whole, is_hex ? 16 : 10);
  if (error != std::errc() || stop != end) return std::nullopt;
  return type == OptionType::Real ? real : static_cast<double>(whole);
}

bool is_any_of(std::string_view text, std::initializer_list<std::string_view> words) {
  for (const std::string_view word : words) {
    if (same_ignoring_case(text, word)) return true;
  }
  return false;
}

}  // namespace

std::string accepted_values(const Option& option) {
  const std::string range = " from " + number_text(option.min) + " to " + number_text(option.max);
  switch (option.type) {
    case OptionType::Boolean: return "true or false";
    case OptionType::Integer: return "a whole number" + range;
    case OptionType::Real: return "a number" + range;
    case OptionType::Module: return "the path of a SPIR-V file";
    case OptionType::Text: return "text";
    case OptionType::Keyword: break;
  }
  const std::vector<std::string_view> keywords = keywords_of(option);
  std::string text;
  for (const std::string_view& keyword : keywords) {
    if (!text.empty()) text += &keyword == &keywords.back() ? " or " : ", ";
    text += keyword;
  }
  return text;
}

OptionValue parse_option(const Option& option, std::string_view text) {
  std::string hint;
  switch (option.type) {
    case OptionType::Boolean:
      if (is_any_of(text, {"true", "1", "on", "yes"})) return {true, "true", 1};
      if (is_any_of(text, {"false", "0", "off", "no"})) return {true, "false", 0};
      break;
    case OptionType::Integer:
    case OptionType::Real: {
      const std::optional<double> number = parse_number(text, option.type);
      if (number && *number >= option.min && *number <= option.max) {
        return {true, number_text(*number), *number};
      }
      break;
    }
    case OptionType::Keyword: {
      const std::vector<std::string_view> keywords = keywords_of(option);
      for (const std::string_view keyword : keywords) {
        if (same_ignoring_case(text, keyword)) return {true, std::string(keyword)};
      }
      hint = "; did you mean '" + std::string(nearest(text, keywords)) + "'?";
      break;
    }
    case OptionType::Text:
    case OptionType::Module:
      if (!text.empty()) return {true, std::string(text)};
      break;
  }
  throw BadPatchConfig("option '" + std::string(option.name) + "' takes " +
                       accepted_values(option) + ", not '" + std::string(text) + "'" + hint);
}

}  // namespace shadermend
