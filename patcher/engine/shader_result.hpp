// What the engine made of one shader.
#pragma once

#include <string>
#include <vector>

#include "pass/outcome.hpp"

namespace shadermend {

struct ShaderResult : Patched {
  bool changed() const { return !words.empty(); }

  std::string replacement;  // The file that took the original's place, if one did.
  // What could not be done: the code is bad, its replacement is, or the patched code is invalid.
  std::vector<std::string> errors;
  std::vector<std::string> warnings;
};

// "replaced by F, isnan (2 sites)": what changed it.
std::string changes_text(const ShaderResult& mended);

// A module that is patched again for a pipeline logs only what is new.
enum class LogMode : std::uint8_t { First, Repeat };

}  // namespace shadermend
