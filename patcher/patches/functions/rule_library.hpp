// A user's library, with each function `match_NAME` paired with its `replace_NAME`.
#pragma once

#include "patches/functions/rewrite_rules.hpp"

namespace shadermend {

inline constexpr std::size_t kMaxRewritePatterns = 1024;

class RuleLibrary {
 public:
  // Throws BadPatchConfig with the function's name and the cause.
  explicit RuleLibrary(Words words);

  const Library& code() const { return code_; }
  const RewriteRules& rules() const { return rules_; }

 private:
  Library code_;
  RewriteRules rules_;
};

// Whether it has a function that is meant as part of a rule.
bool has_rule_functions(const Library& code);

// Throws BadPatchConfig unless it has functions for `emulate`, for `rewrite` or for both, and each
// of those patches would take it.
void check_library(Words words);

}  // namespace shadermend
