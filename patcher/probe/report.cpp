#include "probe/report.hpp"

#include <fmt/core.h>

#include "base/json.hpp"
#include "base/text.hpp"
#include "os/console.hpp"
#include "os/log.hpp"
#include "probe/verdict.hpp"
#include "rules/driver.hpp"

namespace shadermend {
namespace {

using probe::Effect;
using probe::Finding;
using probe::Verdict;
using Use = probe::Mend::Use;

struct Section {
  Verdict verdict;
  std::string_view title;
  Colour colour;
};

// The worst comes last, where it stays on the screen.
constexpr Section kSections[] = {
    {Verdict::Skipped, "could not run", Colour::Cyan},
    {Verdict::Ok, "all is well", Colour::Green},
    {Verdict::Differs, "the specification leaves it open, and applications often assume otherwise",
     Colour::Yellow},
    {Verdict::Broken, "the driver breaks the specification", Colour::Red}};

std::string effect_text(const Finding& finding) {
  const std::string& patch = finding.check.patch;
  const std::string& detail = finding.patched.detail;
  if (patch.empty()) return detail;
  switch (effect_of(finding)) {
    case Effect::Mends: return patch + " mends it";
    case Effect::DoesNotMend: return patch + " does not mend it: " + detail;
    case Effect::Breaks: return patch + " breaks it: " + detail;
    case Effect::NotTried: return patch + " was not tried: " + detail;
    case Effect::NotNeeded: break;
  }
  return {};
}

void add_rows(std::vector<Row>& rows, const Finding& finding) {
  const Verdict verdict = verdict_of(finding);
  if (verdict == Verdict::Skipped) {
    rows.push_back({finding.check.name, finding.bare.detail});
  } else if (verdict == Verdict::Ok) {
    rows.push_back({finding.check.name, finding.check.expectation});
    if (effect_of(finding) == Effect::Breaks) rows.push_back({"", "but " + effect_text(finding)});
  } else {
    rows.push_back({finding.check.name, finding.bare.detail});
    rows.push_back({"", "-> " + effect_text(finding)});
  }
}

std::vector<std::string> patches_of(const probe::Report& report, Use use) {
  std::vector<std::string> patches;
  for (const probe::Mend& mend : mends_in(report)) {
    if (mend.use == use) patches.push_back(mend.patch);
  }
  return patches;
}

std::string advice(const probe::Report& report) {
  const std::vector<std::string> needed = patches_of(report, Use::Needed);
  const std::vector<std::string> optional = patches_of(report, Use::Optional);
  std::vector<Row> rows{{"Needed", needed.empty() ? "none" : joined(needed)}};
  if (!optional.empty()) rows.push_back({"If assumed", joined(optional)});
  if (const auto harmful = patches_of(report, Use::Harmful); !harmful.empty()) {
    rows.push_back({"Left out", joined(harmful) + " (also broke a check that was right)"});
  }
  return "Patches that were seen to mend something\n" + two_columns(rows);
}

Json run_json(const probe::Run& run) {
  return {{"result", name_of(run.kind)}, {"detail", run.detail}};
}

}  // namespace

std::string probe_table(const probe::Report& report) {
  std::string text =
      printable(report.device.name + ", " + probe::driver_title(report.device)) + "\n";
  if (!report.defects.empty()) text += "Simulated defects are on: " + joined(report.defects) + "\n";
  std::size_t name_width = 0;
  for (const Finding& finding : report.findings) {
    name_width = std::max(name_width, finding.check.name.size());
  }
  std::vector<std::string> counts;
  for (const auto& [verdict, title, colour] : kSections) {
    std::vector<Row> rows;
    std::size_t count = 0;
    for (const Finding& finding : report.findings) {
      if (verdict_of(finding) != verdict) continue;
      add_rows(rows, finding);
      ++count;
    }
    counts.insert(counts.begin(), fmt::format("{} {}", count, name_of(verdict)));
    if (rows.empty()) continue;
    text += fmt::format("\n{}: {}\n{}", coloured(name_of(verdict), colour), title,
                        two_columns(rows, name_width));
  }
  return text + fmt::format(
                    "\n{}\n{}\nTook {:.2f} s, of which the driver took {:.2f} s for the checks and "
                    "{:.2f} s to start.\n",
                    advice(report), joined(counts), report.total_seconds, report.driver_seconds,
                    report.startup_seconds);
}

std::string probe_json(const probe::Report& report) {
  Json checks = Json::array();
  for (const Finding& finding : report.findings) {
    checks.push_back({{"name", finding.check.name},
                      {"expectation", finding.check.expectation},
                      {"verdict", name_of(verdict_of(finding))},
                      {"patch", finding.check.patch},
                      {"effect", name_of(effect_of(finding))},
                      {"bare", run_json(finding.bare)},
                      {"patched", run_json(finding.patched)}});
  }
  const Target::Device& device = report.device;
  return json_text({{"device",
                     {{"name", device.name},
                      {"vendor", vendor_name(device.vendor_id)},
                      {"driver", driver_name(device.driver_id)},
                      {"driver_version", driver_version_text(device)}}},
                    {"defects", report.defects},
                    {"checks", checks},
                    {"needed", patches_of(report, Use::Needed)},
                    {"optional", patches_of(report, Use::Optional)},
                    {"harmful", patches_of(report, Use::Harmful)},
                    {"seconds",
                     {{"total", report.total_seconds},
                      {"driver", report.driver_seconds},
                      {"startup", report.startup_seconds}}}});
}

}  // namespace shadermend
