// The sets of patches to try on every shader, until one mends the run.
#pragma once

#include "find/experiment.hpp"

namespace shadermend::find {

// How likely a patch is to spoil a run that another one mends.
enum class Risk : std::uint8_t { Neutral, ChangesValues, MovesPicture };

// The likeliest first, none twice. `risks` is indexed by patch. `breakers` are among `patches`.
std::vector<Indices> guesses(const Indices& patches, const std::vector<Risk>& risks,
                             const Indices& breakers);

}  // namespace shadermend::find
