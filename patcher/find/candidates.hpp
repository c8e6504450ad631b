// The patches that a search may use, and the shaders that each would change.
#pragma once

#include <set>

#include "find/guesses.hpp"
#include "os/files.hpp"
#include "pass/patch_config.hpp"

namespace shadermend::find {

using Candidates = std::vector<PatchConfig>;

// Every patch that mends something and needs no option.
Candidates default_candidates();
std::vector<Risk> risks_of(const Candidates& candidates);
// As a rule would name them.
std::vector<std::string> spellings(const Candidates& candidates, const Indices& some);

// The shaders in `dump` that are not among `known`.
std::vector<Shader> survey(const Path& dump, const std::set<std::uint64_t>& known,
                           const Candidates& candidates);

}  // namespace shadermend::find
