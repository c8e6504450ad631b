#include "probe/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "patches/spelling.hpp"
#include "rules/driver.hpp"
#include "rules/rule_writer.hpp"

namespace shadermend::probe {
namespace {

RuleDraft rule_for(const Mend& mend, const Target::Device& device) {
  RuleDraft rule;
  std::vector<std::string> lines;
  for (const Finding* finding : mend.findings) {
    lines.push_back(fmt::format("{}: {}. Here, {}.",
                                verdict_of(*finding) == Verdict::Broken
                                    ? "The specification requires"
                                    : "Applications assume",
                                finding->check.expectation, finding->bare.detail));
  }
  rule.comment = fmt::format("{}", fmt::join(lines, "\n"));
  rule.disabled = !mend.needed;
  rule.name = mend.patch.substr(0, mend.patch.find(':')) + " for " + driver_title(device);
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
  return finding.check.basis == Basis::Specification ? Verdict::Broken : Verdict::Differs;
}

Effect effect_of(const Finding& finding) {
  if (finding.bare.kind == Run::Kind::NotRun) return Effect::NotTried;
  if (finding.bare.kind == Run::Kind::Right) {
    return finding.patched.went_wrong() ? Effect::Breaks : Effect::NotNeeded;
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
  for (const Finding& finding : report.findings) {
    if (effect_of(finding) != Effect::Mends) continue;
    auto mend = std::find_if(mends.begin(), mends.end(),
                             [&](const Mend& each) { return each.patch == finding.check.patch; });
    if (mend == mends.end()) mend = mends.insert(mend, {finding.check.patch});
    mend->needed |= finding.check.basis != Basis::Assumption;
    mend->findings.push_back(&finding);
  }
  for (const Finding& finding : report.findings) {
    if (effect_of(finding) != Effect::Breaks) continue;
    std::erase_if(mends, [&](const Mend& mend) { return mend.patch == finding.check.patch; });
  }
  std::stable_partition(mends.begin(), mends.end(), [](const Mend& mend) { return mend.needed; });
  return mends;
}

std::string driver_title(const Target::Device& device) {
  const std::string name =
      device.driver_id != 0 ? driver_name(device.driver_id) : vendor_name(device.vendor_id);
  return std::string(trimmed(name + " " + driver_version_text(device)));
}

std::string rule_file_for(const Report& report) {
  std::string comment = fmt::format(
      "Written by `shadermend probe` for {}, {}.\n"
      "Each patch below was seen to mend something. Those that are comments change behaviour that\n"
      "the specification leaves open: take out the '#'s for an application that depends on it.",
      report.device.name, driver_title(report.device));
  if (!report.defects.empty()) {
    comment += fmt::format("\nSimulated defects were on, so the driver may not need these: {}.",
                           fmt::join(report.defects, ", "));
  }
  std::vector<RuleDraft> rules;
  for (const Mend& mend : mends_in(report)) rules.push_back(rule_for(mend, report.device));
  return rule_file_text(rules, comment);
}

}  // namespace shadermend::probe
