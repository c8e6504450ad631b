#include "diagnose/wording.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/json.hpp"
#include "base/text.hpp"
#include "diagnose/explanation.hpp"
#include "os/console.hpp"

namespace shadermend::diagnose {
namespace {

constexpr std::size_t kMostUncheckedShown = 10;

std::string finding_text(const Finding& finding, bool colour) {
  const bool has_line = finding.source.line != 0;
  const std::string& title = finding.shader.title();
  std::string text = coloured(headline(finding), Colour::Bold, colour) + "\n  shader " +
                     hash_text(finding.shader.hash) +
                     (has_line || title.empty() ? "" : " (" + printable(title) + ")") + ", " +
                     std::string(name_of(finding.stage)) + "; " + count_and_patch(finding) + "\n";
  if (has_line) return text;
  for (const std::string& line : finding.before) text += "      " + line + "\n";
  text += "    > " + finding.instruction + "\n";
  for (const std::string& line : finding.after) text += "      " + line + "\n";
  return text;
}

// JSON has no infinity or NaN.
Json value_json(double value) {
  if (!std::isfinite(value)) return number_text(value);
  const bool is_whole = value == std::trunc(value) && std::abs(value) < 1e10;
  return is_whole ? Json(static_cast<std::int64_t>(value)) : Json(value);
}

Json finding_json(const Finding& finding) {
  const bool has_line = finding.source.line != 0;
  Json values = Json::array();
  for (const double value : finding.values) values.push_back(value_json(value));
  return {{"hash", hash_text(finding.shader.hash)},
          {"stage", name_of(finding.stage)},
          {"kind", kKindNames.at(static_cast<std::size_t>(finding.kind))},
          {"file", has_line ? Json(finding.source.file) : Json()},
          {"line", has_line ? Json(finding.source.line) : Json()},
          {"instruction", finding.instruction},
          {"values", values},
          {"count", finding.count},
          {"patch", finding.patch.empty() ? Json() : Json(finding.patch)},
          {"message", finding.message}};
}

}  // namespace

std::string headline(const Finding& finding) {
  const auto& [file, line] = finding.source;
  return (line == 0 ? "" : printable(file) + ":" + std::to_string(line) + "  ") + finding.message;
}

std::string count_and_patch(const Finding& finding) {
  return counted(finding.count, "invocation") +
         (finding.patch.empty() ? "" : "; " + finding.patch + " mends it");
}

std::string findings_text(const Findings& findings, bool colour) {
  std::string text;
  for (const Finding& finding : findings.findings) text += finding_text(finding, colour);
  return text;
}

std::string summary_text(const Findings& findings) {
  std::set<std::uint64_t> faulty;
  for (const Finding& finding : findings.findings) faulty.insert(finding.shader.hash);
  std::string text = findings.findings.empty()
                         ? "No findings in "
                         : counted(findings.findings.size(), "finding") + " in " +
                               std::to_string(faulty.size()) + " of ";
  text += counted(findings.shaders, "shader") + ".\n";
  if (findings.unchecked.empty()) return text;
  text += counted(findings.unchecked.size(), "shader") +
          " could not be instrumented, and ran unchanged:\n";
  for (std::size_t at = 0; at < std::min(findings.unchecked.size(), kMostUncheckedShown); ++at) {
    const auto& [hash, reason] = findings.unchecked[at];
    text += "  " + hash_text(hash) + ": " + printable(reason) + "\n";
  }
  return text +
         (findings.unchecked.size() > kMostUncheckedShown ? "  --json lists the rest\n" : "");
}

std::string findings_json(const Findings& findings) {
  Json list = Json::array();
  for (const Finding& finding : findings.findings) list.push_back(finding_json(finding));
  Json unchecked = Json::array();
  for (const auto& [hash, reason] : findings.unchecked) {
    unchecked.push_back({{"hash", hash_text(hash)}, {"reason", reason}});
  }
  return json_text(
      {{"findings", list}, {"shaders", findings.shaders}, {"not_instrumented", unchecked}});
}

}  // namespace shadermend::diagnose
