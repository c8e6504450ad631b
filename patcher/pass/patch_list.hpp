// Reads lists such as "isnan,fragcoord-half-pixel:offset=-0.5".
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "pass/patch_config.hpp"

namespace shadermend {

inline constexpr std::size_t kMaxPatchListBytes = std::size_t{64} << 10;

enum class ListOf : std::uint8_t { Patches, Defects };

// Reads and validates the file that an option names. Throws an exception with the cause.
using ModuleLoader = std::function<std::vector<Word>(const std::string& path)>;

struct PatchList {
  PatchSet patch_set;
  // One for each item that was left out, with its cause and the nearest right word.
  std::vector<std::string> errors;
  // Every error is about a file that an option names, and none about the list's own text.
  bool only_file_errors = true;
};

// Names and keywords may have either case and spaces around them. In a value, a backslash keeps
// the next ',', ':' or '\' as text. `neutral` stands for every neutral patch not named otherwise.
PatchList parse_patch_list(std::string_view text, ListOf kind, const ModuleLoader& load = {});

}  // namespace shadermend
