// What the log says of rules. A rule's mistakes are warnings only in an application that it is
// about.
#pragma once

#include <cstddef>

#include "engine/settings.hpp"
#include "rules/target.hpp"

namespace shadermend {

struct ConfigurationState;

// The files that were read and passed over, and the mistakes that concern every application.
void log_rule_files(ConfigurationState& state, const Settings& settings);
// The names that rules are compared with, and the other mistakes, each once.
void log_rules_for(ConfigurationState& state, const Target& target, std::size_t matching_rules);
// Those other mistakes as warnings, for someone who is working on the rules.
void warn_of_all_rule_mistakes(ConfigurationState& state);

}  // namespace shadermend
