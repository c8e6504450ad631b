#include "diagnose/mending_rules.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "diagnose/wording.hpp"

namespace shadermend::diagnose {

std::vector<RuleDraft> mending_rules(const Findings& findings) {
  std::vector<RuleDraft> rules;
  std::map<std::string, std::size_t> rule_of;
  for (const Finding& finding : findings.findings) {
    if (finding.patch.empty()) continue;
    const ShaderRecord& shader = finding.shader;
    const std::string name =
        shader.translator_name.empty() ? hash_text(shader.hash) : shader.translator_name;
    const auto [place, is_new] = rule_of.try_emplace(name, rules.size());
    if (is_new) rules.push_back(rule_for_shaders({&shader, 1}));
    RuleDraft& rule = rules[place->second];
    if (std::ranges::count(rule.patches, finding.patch) != 0) continue;
    rule.patches.push_back(finding.patch);
    rule.comment += (rule.comment.empty() ? "" : "\n") + headline(finding);
    if (!shader.title().empty()) rule.name = joined(rule.patches) + " on " + shader.title();
  }
  return rules;
}

}  // namespace shadermend::diagnose
