#pragma once

#include <vector>

#include "pass/patch.hpp"

namespace shadermend {

// Thrown by a patch that makes a whole module anew. That patch runs first and marks `words` itself,
// and the runner then starts again from them.
struct NewModule {
  const Patch* patch;
  std::vector<Word> words;
};

// It takes milliseconds and another process, so a survey of every patch leaves it out.
inline bool runs_compilers(const Patch& patch) { return patch.name == "round-trip"; }

}  // namespace shadermend
