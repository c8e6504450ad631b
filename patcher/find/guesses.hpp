// The sets of patches to try on every shader, until one mends the run.
#pragma once

#include "find/experiment.hpp"

namespace shadermend::find {

// How likely a patch is to spoil a run that another one mends.
enum class Risk : std::uint8_t { Neutral, ChangesValues, MovesPicture };

struct Ranking {
  std::vector<Risk> risks;  // One for each candidate.
  Indices preferred;        // Those for the user's symptom, the likeliest first.
  // All at once come first: that leaves the most answers for halving, and a spoilt trial costs
  // little.
  bool is_live = false;
  bool is_spoilt_by_all = false;   // That first trial broke something else, so its parts come next.
  std::size_t device_changes = 0;  // How many of device_candidates() to try if no patch helps.
};

// The likeliest first, none twice. `breakers` are among `patches`.
std::vector<Indices> guesses(const Indices& patches, const Ranking& ranking,
                             const Indices& breakers);

}  // namespace shadermend::find
