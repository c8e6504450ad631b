// The patches that a search may use, and the order in which it tries them.
#pragma once

#include <optional>

#include "find/guesses.hpp"
#include "pass/patch_config.hpp"
#include "pass/symptoms.hpp"

namespace shadermend::find {

using Candidates = std::vector<PatchConfig>;

// The likeliest first, whatever the symptom. Of two that mend a run, the earlier is found.
Candidates in_order_of_likelihood(Candidates candidates);
// Every patch that mends something and needs no option, in that order.
Candidates default_candidates();
Ranking ranking_of(const Candidates& candidates, std::optional<Symptom> symptom = {});
// Those to try on a shader that a driver cannot compile, the likeliest first.
Candidates compiler_workarounds();
// As a rule would name them.
std::vector<std::string> spellings(const Candidates& candidates, const Indices& some);

}  // namespace shadermend::find
