#include "base/spelling.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

namespace shadermend {
namespace {

// Longer words are no typos, and comparing them would be slow.
constexpr std::size_t kLongestWord = 80;

char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t changed = diagonal + (lower(letter) != lower(b[at - 1]));
      diagonal = row[at];
      row[at] = std::min({changed, row[at] + 1, row[at - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = lower(c);
  return result;
}

bool same_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, lower, lower);
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) + 1 - first);
}

std::string_view nearest(std::string_view word, std::span<const std::string_view> candidates) {
  word = word.substr(0, kLongestWord);
  const std::string lowered = lower_case(word);
  std::string_view best;
  std::size_t least = std::string_view::npos;
  for (const std::string_view candidate : candidates) {
    std::size_t distance = 2 * edit_distance(word, candidate);
    // Someone who writes "half-pixel" has left part of a name out, not mistyped a shorter one.
    if (word.size() > 3 && lower_case(candidate).find(lowered) != std::string::npos) {
      distance = std::min<std::size_t>(distance, 3);
    }
    if (distance < least) {
      least = distance;
      best = candidate;
    }
  }
  return best;
}

std::string unknown_word(std::string_view kind, std::string_view word,
                         std::span<const std::string_view> candidates) {
  std::string text =
      "unknown " + std::string(kind) + " '" + std::string(word.substr(0, kLongestWord));
  text += word.size() > kLongestWord ? "...'" : "'";
  if (!candidates.empty())
    text += "; did you mean '" + std::string(nearest(word, candidates)) + "'?";
  return text;
}

}  // namespace shadermend
