// What the rules of users' libraries have matched, over all shaders.
#pragma once

#include <map>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "pass/outcome.hpp"
#include "pass/patch_config.hpp"

namespace shadermend {

// In the library's order. Empty for any patch but `rewrite`.
std::span<const std::string> rewrite_rule_names(const PatchConfig& config);

// "power 2, fuse 1".
std::string rule_sites_text(std::span<const RuleSites> rules);

// Rules of one name count together, whatever their libraries.
class RewriteTally {
 public:
  // Takes no lock unless a rule has matched.
  void add(const std::vector<Outcome>& outcomes);
  // "rewrite: the rule 'power' of power.spv never matched", for each such rule.
  std::vector<std::string> unmatched(const PatchSet& patch_set) const;
  std::vector<RuleSites> totals() const;

 private:
  mutable std::mutex mutex_;
  std::map<std::string, std::uint32_t> sites_;
};

}  // namespace shadermend
