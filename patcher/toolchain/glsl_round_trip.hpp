// A module through GLSL and back, checked against the original.
#pragma once

#include <string>
#include <vector>

#include "toolchain/decompile.hpp"

namespace shadermend {

// Processor time, after which a caller should give up.
inline constexpr unsigned kRoundTripSeconds = 30;

struct RoundTrip {
  std::string glsl;         // Empty if it cannot be decompiled.
  std::vector<Word> words;  // Empty unless they can take the original's place.
  std::string failure;      // Else why not.
};

// Where the GLSL does not come back, it tries again without names and unused descriptors. Either
// compiler may crash on an unusual module: see run_isolated().
RoundTrip round_trip(Words module);

}  // namespace shadermend
