#pragma once

#include <vector>

#include "diagnose/finding.hpp"
#include "rules/rule_writer.hpp"

namespace shadermend::diagnose {

// One for each shader that has a finding with a patch. A translator's variants count as one shader.
std::vector<RuleDraft> mending_rules(const Findings& findings);

}  // namespace shadermend::diagnose
