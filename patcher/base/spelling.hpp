// Words as people type them.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace shadermend {

// ASCII only, whatever the application's locale.
std::string lower_case(std::string_view text);
bool same_ignoring_case(std::string_view a, std::string_view b);
std::string_view trimmed(std::string_view text);

// The candidate that is the fewest edits away from `word`; empty if there are none.
std::string_view nearest(std::string_view word, std::span<const std::string_view> candidates);
// "unknown KIND 'word'; did you mean 'nearest'?"
std::string unknown_word(std::string_view kind, std::string_view word,
                         std::span<const std::string_view> candidates);

}  // namespace shadermend
