#include "find/leads.hpp"

#include <algorithm>
#include <set>

#include "diagnose/read_findings.hpp"
#include "diagnose/wording.hpp"
#include "find/inventory.hpp"

namespace shadermend::find {

std::string add_leads(Observation& observation, const Path& dump, const Candidates& candidates) {
  constexpr std::size_t kMostShown = 3;
  const diagnose::Findings findings = diagnose::read_findings(dump);
  observation.was_instrumented = findings.devices != 0;
  std::string text;
  std::set<PatchOnShader> known;
  for (const diagnose::Finding& finding : findings.findings) {
    // Whatever its options, since the user's come first.
    const std::string name = finding.patch.substr(0, finding.patch.find(':'));
    const auto candidate = std::ranges::find_if(
        candidates, [&](const PatchConfig& config) { return config.patch().name == name; });
    const PatchOnShader lead{id_of(finding.shader),
                             static_cast<std::size_t>(candidate - candidates.begin())};
    if (candidate == candidates.end() || !known.insert(lead).second) continue;
    observation.leads.push_back(lead);
    if (known.size() <= kMostShown) text += "  lead: " + diagnose::headline(finding) + "\n";
  }
  return text;
}

}  // namespace shadermend::find
