// Finds every place where a rule applies. All are found before any is changed, so no rule sees the
// output of another, or its own.
#pragma once

#include <string>
#include <vector>

#include "patches/functions/pattern_matcher.hpp"
#include "patches/functions/rewrite_rules.hpp"
#include "spirv/link/linker.hpp"

namespace shadermend {

struct RewriteSites {
  // One overload's match of some components of one instruction.
  struct Site {
    Instruction root;
    const RewriteRules::Overload* overload = nullptr;
    Word first_component = 0;
    PatternMatch match;
    std::size_t first_argument = 0;
  };

  std::span<const ValuePart> arguments_of(const Site& site) const {
    return std::span(arguments).subspan(site.first_argument,
                                        site.overload->pattern.parameters.size());
  }

  std::vector<Site> sites;  // By root, then by overload, then by component.
  std::vector<ValuePart> arguments;
  // Instructions that pick or put together the same scalars as the root of a site before them.
  std::vector<std::pair<Instruction, Id>> repeats;
  // Why a match was left as it was, for the first such; and the rules that had one.
  std::string left;
  std::vector<std::size_t> rules_left;
};

RewriteSites find_sites(Module& module, const RewriteRules& rules, const Linker& linker);

}  // namespace shadermend
