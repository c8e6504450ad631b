// The -o of a command that makes rules: a rule file to add to, or a stream that gets a whole one.
#pragma once

#include "os/files.hpp"
#include "rules/rule_writer.hpp"

namespace shadermend {

inline constexpr const char* kForceRulesHelp =
    "Add to a read-only file, or replace one that is no rule file";

// For before the work starts. Throws FileError if write_rules() would.
void check_rule_output(const Path& output, bool force);

// `heading` is the comment at the top of a new file. Returns a line that says what a file has
// gained, and nothing for a stream. Throws FileError.
std::string write_rules(const Path& output, std::vector<RuleDraft> rules, std::string_view heading,
                        bool force);

}  // namespace shadermend
