#pragma once

#include "find/inventory.hpp"
#include "rules/rule_writer.hpp"

namespace shadermend::find {

// The rules of an experiment, each for one executable. A rule for every shader names its
// executable only if it `is_final`, since a run that gets further may start another.
std::vector<RuleDraft> rules_of(const Experiment& experiment, const Candidates& candidates,
                                const Inventory& inventory, bool is_final);

}  // namespace shadermend::find
