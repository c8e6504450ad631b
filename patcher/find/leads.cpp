#include "find/leads.hpp"

#include <algorithm>

#include "diagnose/read_findings.hpp"

namespace shadermend::find {

std::vector<PatchOnShader> leads_in(const Path& dump, const std::vector<Shader>& modules,
                                    const Candidates& candidates) {
  std::vector<PatchOnShader> leads;
  for (const diagnose::Finding& finding : diagnose::read_findings(dump).findings) {
    const std::string name = finding.patch.substr(0, finding.patch.find(':'));
    const auto patch = std::ranges::find(
        candidates, name, [](const PatchConfig& candidate) { return candidate.patch().name; });
    const auto module = std::ranges::find(modules, finding.shader.hash, &Shader::hash);
    if (patch == candidates.end() || module == modules.end()) continue;
    leads.push_back({module->id, static_cast<std::size_t>(patch - candidates.begin())});
  }
  return leads;
}

}  // namespace shadermend::find
