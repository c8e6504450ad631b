#include "engine/shader_result.hpp"

#include "base/text.hpp"
#include "engine/rewrite_tally.hpp"

namespace shadermend {

std::string changes_text(const ShaderResult& result) {
  std::vector<std::string> changes;
  if (!result.replacement.empty()) changes.push_back("replaced by " + result.replacement);
  for (const Outcome& outcome : result.outcomes) {
    if (outcome.kind != Outcome::Kind::Applied) continue;
    changes.push_back(std::string(outcome.patch->name) + " (" + counted(outcome.sites, "site") +
                      (outcome.rules.empty() ? "" : ": " + rule_sites_text(outcome.rules)) + ")");
  }
  return joined(changes);
}

}  // namespace shadermend
