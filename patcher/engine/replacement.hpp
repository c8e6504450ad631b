// A user's module in the place of the application's.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "os/files.hpp"
#include "pass/context.hpp"

namespace shadermend {

struct ReplacementFolder {
  std::map<std::uint64_t, Path> files;
  std::vector<Path> misnamed;    // SPIR-V files that are neither HASH.spv nor part of a dump.
  std::vector<Path> uncompiled;  // Such as HASH.frag with no HASH.spv beside it.
};
// Throws FileError.
ReplacementFolder list_replacements(const Path& folder);

struct Replacement {
  std::vector<Word> words;
  // Bindings, locations and push constants that the original lacks; empty if there are none.
  std::string beyond;
};
// Throws FileError unless the file is valid and has the original's entry points.
Replacement read_replacement(const Path& path, Words original, Features features);

}  // namespace shadermend
