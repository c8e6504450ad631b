#include "engine/rewrite_tally.hpp"

#include "base/text.hpp"
#include "patches/functions/rule_library.hpp"

namespace shadermend {

std::span<const std::string> rewrite_rule_names(const PatchConfig& config) {
  if (config.patch().name != "rewrite") return {};
  return config.kept<RuleLibrary>().rules().names();
}

std::string rule_sites_text(std::span<const RuleSites> rules) {
  std::vector<std::string> texts;
  for (const auto& [rule, sites] : rules) texts.push_back(rule + " " + std::to_string(sites));
  return joined(texts);
}

void RewriteTally::add(const std::vector<Outcome>& outcomes) {
  for (const Outcome& outcome : outcomes) {
    if (outcome.rules.empty()) continue;
    const std::lock_guard lock(mutex_);
    for (const auto& [rule, sites] : outcome.rules) sites_[rule] += sites;
  }
}

std::vector<std::string> RewriteTally::unmatched(const PatchSet& patch_set) const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> texts;
  for (const PatchConfig& config : patch_set) {
    for (const std::string& rule : rewrite_rule_names(config)) {
      if (sites_.contains(rule)) continue;
      texts.push_back("rewrite: the rule '" + rule + "' of " + config.text("library") +
                      " never matched");
    }
  }
  return texts;
}

std::vector<RuleSites> RewriteTally::totals() const {
  const std::lock_guard lock(mutex_);
  std::vector<RuleSites> totals;
  for (const auto& [rule, sites] : sites_) totals.push_back({rule, sites});
  return totals;
}

}  // namespace shadermend
