#include "reduce/check_report.hpp"

#include "base/text.hpp"
#include "probe/verdict.hpp"

namespace shadermend::reduce {
namespace {

std::string what_avoids_check(const probe::Finding& finding) {
  const std::string& patch = finding.check.patch;
  if (patch.empty()) return "No patch of shadermend's is known to avoid it.";
  switch (probe::effect_of(finding)) {
    case probe::Effect::Mends: return "With shadermend's patch " + patch + ", the result is right.";
    case probe::Effect::DoesNotMend:
      return "The patch " + patch + " does not avoid it: " + finding.patched.detail + ".";
    default: return "The patch " + patch + " could not be tried: " + finding.patched.detail + ".";
  }
}

}  // namespace

BugReport report_on_check(const probe::Finding& finding, const probe::Report& probe,
                          const std::string& command) {
  const probe::Check& check = finding.check;
  const bool is_broken = probe::verdict_of(finding) == probe::Verdict::Broken;
  BugReport report{
      .title = probe::driver_title(probe.device) + " fails the check " + check.name,
      .device = probe.device,
      .what_happens = {"Expected: " + check.expectation + ".", "Here, " + finding.bare.detail + ".",
                       is_broken ? "That breaks the specification."
                                 : "The specification allows that, but applications often depend "
                                   "on the expected behaviour."},
      .command = command,
      .what_avoids_it = {what_avoids_check(finding)}};
  if (!probe.defects.empty()) {
    report.what_happens.push_back("Simulated defects were on, so the driver may not be at fault: " +
                                  joined(probe.defects) + ".");
  }
  for (std::size_t at = 0; at < check.shaders.size(); ++at) {
    const auto& [stage, source] = check.program.sources.at(at);
    report.shaders.push_back({check.name + "." + std::string(name_of(stage)) + ".spv",
                              check.shaders[at].words, std::string(probe::kGlslVersion) + source});
  }
  return report;
}

}  // namespace shadermend::reduce
