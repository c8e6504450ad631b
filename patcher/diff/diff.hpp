// The difference between two modules, instruction by instruction.
#pragma once

#include <string>
#include <vector>

#include "spirv/binary/words.hpp"

namespace shadermend {

struct DiffLine {
  // Each is the mark that starts its line.
  enum class Kind : char { Same = ' ', Removed = '-', Added = '+', Gap = '@', Note = '!' };

  Kind kind;
  std::string text;
};

struct Diff {
  std::vector<DiffLine> lines;  // All of both modules.
  std::size_t removed = 0;
  std::size_t added = 0;
  // The second module numbers its ids another way, as after recompiling, and is shown in the
  // first one's numbers.
  bool renumbered = false;
};

Diff diff_listings(const std::vector<std::string>& before, const std::vector<std::string>& after);
// Patches keep a module's ids, and knowing that saves a second alignment.
enum class Ids : std::uint8_t { Kept, MayDiffer };
Diff diff_modules(Words before, Words after, Ids ids = Ids::MayDiffer);
// The changes with `context` lines around each, and a Gap that says how many were left out.
std::vector<DiffLine> excerpt(const std::vector<DiffLine>& lines, std::size_t context);
// An excerpt, and a last line with the counts.
std::string diff_text(Words before, Words after, bool colour, std::size_t context = 3);

}  // namespace shadermend
