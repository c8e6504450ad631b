// Reads the text of a rule file.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "pass/patch_list.hpp"
#include "rules/rule.hpp"

namespace shadermend {

inline constexpr std::int64_t kRuleFileVersion = 1;
inline constexpr std::size_t kMaxRuleFileBytes = std::size_t{8} << 20;
inline constexpr std::size_t kMaxRuleValueBytes = 4096;
inline constexpr std::size_t kMaxRuleErrors = 100;

struct ParsedRules {
  // Without any rule that has an error, so that a typo cannot widen one.
  std::vector<Rule> rules;
  // Each starts "file:line:".
  std::vector<std::string> errors;
  std::vector<std::string> warnings;
  // The applications that one of those messages is about. One that is not here is about all.
  std::map<std::string, std::vector<ApplicationKeys>> subjects;
};

// `file` is for messages and for Rule::file. `load` reads the files that patches' options name.
ParsedRules parse_rules(std::string_view text, const std::string& file,
                        const ModuleLoader& load = {});

}  // namespace shadermend
