#include "probe/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/spelling.hpp"
#include "pass/registry.hpp"
#include "probe/renewal.hpp"
#include "rules/driver.hpp"
#include "rules/rule_writer.hpp"

namespace shadermend::probe {
namespace {

bool is_broken_by_patch(const Finding& finding) {
  return finding.bare.kind == Run::Kind::Right && finding.patched.went_wrong();
}

RuleDraft rule_for(const Mend& mend, const Target::Device& device) {
  RuleDraft rule;
  std::vector<std::string> lines;
  for (const Finding* finding : mend.findings) {
    lines.push_back(fmt::format("{}: {}.\n  Here, {}.",
                                finding->check.basis == Basis::Specification
                                    ? "The specification requires"
                                    : "Applications assume",
                                finding->check.expectation, finding->bare.detail));
  }
  rule.comment = fmt::format("{}", fmt::join(lines, "\n"));
  rule.disabled = mend.use != Mend::Use::Needed;
  rule.name = fmt::format("{} for {}", mend.findings[0]->check.patch_name(), driver_title(device));
  rule.driver = driver_name(device.driver_id);
  rule.driver_version = driver_version_text(device);
  if (rule.driver.empty()) rule.device = device.name;
  rule.patches = {mend.patch};
  return rule;
}

}  // namespace

Verdict verdict_of(const Finding& finding) {
  if (finding.bare.kind == Run::Kind::NotRun) return Verdict::Skipped;
  if (finding.bare.kind == Run::Kind::Right) return Verdict::Ok;
  const bool allowed = finding.bare.kind == Run::Kind::Wrong
                           ? finding.check.basis != Basis::Specification
                           : finding.check.basis == Basis::Undefined;
  return allowed ? Verdict::Differs : Verdict::Broken;
}

Effect effect_of(const Finding& finding) {
  if (finding.bare.kind == Run::Kind::NotRun) return Effect::NotTried;
  if (finding.bare.kind == Run::Kind::Right) {
    const Patch* patch = find_patch(finding.check.patch_name());
    return is_broken_by_patch(finding) && patch != nullptr && patch->neutral ? Effect::Breaks
                                                                             : Effect::NotNeeded;
  }
  if (finding.patched.kind == Run::Kind::NotRun) return Effect::NotTried;
  return finding.patched.went_wrong() ? Effect::DoesNotMend : Effect::Mends;
}

std::string_view name_of(Verdict verdict) {
  constexpr std::array kNames{"ok", "differs", "broken", "skipped"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

std::string_view name_of(Effect effect) {
  constexpr std::array kNames{"not needed", "mends", "does not mend", "breaks", "not tried"};
  return kNames.at(static_cast<std::size_t>(effect));
}

std::string_view name_of(Run::Kind kind) {
  constexpr std::array kNames{"not run", "right", "wrong", "failed", "crashed", "hung"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::vector<Mend> mends_in(const Report& report) {
  std::vector<Mend> mends;
  const auto mend_for = [&](const Finding& finding) {
    return std::find_if(mends.begin(), mends.end(),
                        [&](const Mend& each) { return each.patch == finding.check.patch; });
  };
  for (const Finding& finding : report.findings) {
    if (effect_of(finding) != Effect::Mends) continue;
    auto mend = mend_for(finding);
    if (mend == mends.end()) mend = mends.insert(mend, {finding.check.patch});
    if (verdict_of(finding) == Verdict::Broken || finding.check.basis == Basis::NanTest) {
      mend->use = Mend::Use::Needed;
    }
    mend->findings.push_back(&finding);
  }
  for (const Finding& finding : report.findings) {
    const auto mend = mend_for(finding);
    if (mend != mends.end() && is_broken_by_patch(finding)) mend->use = Mend::Use::Harmful;
  }
  std::stable_sort(mends.begin(), mends.end(),
                   [](const Mend& a, const Mend& b) { return a.use < b.use; });
  return mends;
}

std::string driver_title(const Target::Device& device) {
  const std::string name =
      device.driver_id != 0 ? driver_name(device.driver_id) : vendor_name(device.vendor_id);
  return std::string(trimmed(name + " " + driver_version_text(device)));
}

std::string rule_file_for(const Report& report) {
  std::string comment = fmt::format(
      "{} for {}, {}.\n"
      "Each patch below was seen to mend something. Those that are comments change behaviour that\n"
      "the specification leaves open. For an application that depends on one, take the '#' off\n"
      "its lines, from [[rule]] down.",
      kWrittenByProbe, report.device.name, driver_title(report.device));
  if (!report.defects.empty()) {
    comment += fmt::format("\nSimulated defects were on, so the driver may not need these: {}.",
                           fmt::join(report.defects, ", "));
  }
  std::vector<RuleDraft> rules;
  for (const Mend& mend : mends_in(report)) {
    if (mend.use != Mend::Use::Harmful) rules.push_back(rule_for(mend, report.device));
  }
  return with_checksums(rule_file_text(rules, comment));
}

}  // namespace shadermend::probe
