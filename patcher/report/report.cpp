// Everything from the dump goes into the page as JSON, which page.js shows as text.
#include "report/report.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/json.hpp"
#include "base/text.hpp"
#include "diagnose/wording.hpp"
#include "diff/diff.hpp"
#include "diff/listing.hpp"
#include "os/parallel.hpp"
#include "pass/registry.hpp"
#include "rules/rule_writer.hpp"
#include "spirv/binary/declarations.hpp"
#include "spirv/binary/module_file.hpp"

namespace shadermend {
namespace {

#include "page.inc"

using Kind = DiffLine::Kind;
using Findings = std::vector<const diagnose::Finding*>;

// The code of all shaders shares this, so that a page of any dump opens quickly.
constexpr std::size_t kCodeBytes = std::size_t{16} << 20;
constexpr std::size_t kMostBytesOfOneForm = std::size_t{512} << 10;
constexpr std::size_t kLongestLine = 400;
// A changed form gets this many times the room of a shader that is as it was.
constexpr std::size_t kChangedWeight = 6;

std::string script_block(const std::string& id, const Json& json) {
  std::string block = "<script type=\"application/json\" id=\"" + id + "\">";
  for (const char letter : json_text(json, -1)) {
    if (letter == '<') {
      block += "\\u003c";
    } else {
      block += letter;
    }
  }
  return block + "</script>\n";
}

std::size_t size_of(const DiffLine& line) { return std::min(line.text.size(), kLongestLine) + 3; }

std::string note_on(const diagnose::Finding& finding) {
  return diagnose::headline(finding) + " (" + diagnose::count_and_patch(finding) + ")";
}

std::vector<DiffLine> with_notes(std::vector<DiffLine> lines, const Findings& findings) {
  if (findings.empty()) return lines;
  std::multimap<std::string_view, const diagnose::Finding*> by_instruction;
  for (const auto* finding : findings) by_instruction.emplace(finding->instruction, finding);
  std::vector<DiffLine> noted;
  for (DiffLine& line : lines) {
    const auto [first, end] = by_instruction.equal_range(line.text);
    noted.push_back(std::move(line));
    for (auto at = first; at != end; ++at) noted.push_back({Kind::Note, note_on(*at->second)});
  }
  return noted;
}

// Lines that each start with their mark: all of them, or else the changes, or else the start.
std::string code_text(std::vector<DiffLine> lines, bool has_changes, std::size_t room) {
  std::size_t whole = 0;
  for (const DiffLine& line : lines) whole += size_of(line);
  if (whole > room && has_changes) lines = excerpt(lines, 3);
  std::string text;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    if (text.size() > room) {
      return text + "@" + counted(lines.size() - at, "more line") + ", which `shadermend " +
             (has_changes ? "diff" : "inspect --assembly") + "` shows\n";
    }
    const std::string& line = lines[at].text;
    text += static_cast<char>(lines[at].kind) + line.substr(0, kLongestLine) +
            (line.size() > kLongestLine ? "...\n" : "\n");
  }
  return text;
}

Json code_of(const ReportSource& source, const ShaderRecord& record,
             const ShaderRecord::Variant& variant, const Findings& findings, std::size_t share) {
  try {
    const std::vector<Word> before = source.read_original(record.hash);
    if (variant.file.empty()) {
      std::vector<DiffLine> lines;
      for (std::string& line : listing_of(before)) lines.push_back({Kind::Same, std::move(line)});
      return {{"code", code_text(with_notes(std::move(lines), findings), !findings.empty(),
                                 std::min(share, kMostBytesOfOneForm))}};
    }
    Diff diff = diff_modules(before, read_module(source.folder / variant.file),
                             variant.replacement.empty() ? Ids::Kept : Ids::MayDiffer);
    const std::size_t room = std::min(share * kChangedWeight, kMostBytesOfOneForm);
    return {{"code", code_text(with_notes(std::move(diff.lines), findings), true, room)},
            {"renumbered", diff.renumbered}};
  } catch (const FileError& error) {
    return {{"code", std::string("@") + printable(error.what()) + "\n"}};
  }
}

// A shader with no record still has its code to show.
std::vector<ShaderRecord::Variant> variants_of(const ShaderRecord& record) {
  return record.variants.empty() ? std::vector<ShaderRecord::Variant>(1) : record.variants;
}

std::vector<std::string> patches_that(Outcome::Kind kind, const ShaderRecord& record) {
  std::vector<std::string> patches;
  for (const ShaderRecord::Variant& variant : record.variants) {
    for (const ShaderRecord::PatchOutcome& outcome : variant.outcomes) {
      if (outcome.kind == kind && std::count(patches.begin(), patches.end(), outcome.patch) == 0) {
        patches.push_back(outcome.patch);
      }
    }
  }
  return patches;
}

std::string rule_for(const ShaderRecord& record, const Findings& findings) {
  RuleDraft rule = rule_for_shaders({&record, 1});
  rule.name = record.title();
  rule.patches = patches_that(Outcome::Kind::Applied, record);
  std::erase_if(rule.patches, [](const std::string& config) {
    const Patch* const patch = find_patch(config.substr(0, config.find(':')));
    return patch == nullptr || patch->group == Group::Defects;
  });
  for (const ShaderRecord::Variant& variant : record.variants) {
    if (!variant.replacement.empty()) rule.replacement = Path(variant.replacement).filename();
  }
  for (const diagnose::Finding* finding : findings) {
    if (finding->patch.empty() || std::ranges::count(rule.patches, finding->patch) != 0) continue;
    rule.patches.push_back(finding->patch);
  }
  if (rule.patches.empty() && rule.replacement.empty()) rule.patches = {"neutral"};
  return rule_text(rule);
}

std::string origin_of(const ShaderRecord& record) {
  std::vector<std::string> parts;
  if (!record.app.empty()) parts.push_back(record.app);
  if (!record.engine.empty()) parts.push_back("engine " + record.engine);
  if (!record.exe.empty()) parts.push_back("exe " + record.exe);
  if (!record.device.empty()) parts.push_back("on " + record.device);
  if (!record.driver.empty()) parts.push_back(record.driver + " " + record.driver_version);
  return printable(joined(parts));
}

// Parsed only when the shader is opened.
Json detail_of(const ReportSource& source, const ShaderRecord& record, const Findings& findings,
               std::size_t share) {
  Json variants = Json::array();
  for (const ShaderRecord::Variant& variant : variants_of(record)) {
    Json json = code_of(source, record, variant, findings, share);
    json["pipeline"] = printable(variant.pipeline);
    json["file"] = printable(variant.file);
    json["replacement"] = printable(variant.replacement);
    json["outcomes"] = Json::array();
    for (const ShaderRecord::PatchOutcome& outcome : variant.outcomes) {
      json["outcomes"].push_back({printable(outcome.patch),
                                  kOutcomeNames[static_cast<std::size_t>(outcome.kind)],
                                  outcome.sites, printable(outcome.reason)});
    }
    variants.push_back(std::move(json));
  }
  std::vector<std::string> notes;
  for (const diagnose::Finding* finding : findings) notes.push_back(note_on(*finding));
  return {{"origin", origin_of(record)},
          {"error", printable(record.error)},
          {"findings", notes},
          {"rule", rule_for(record, findings)},
          {"variants", variants}};
}

// `all` has the most harmful first, and so has `findings`.
Json row_of(const ShaderRecord& record, const Findings& findings,
            std::span<const diagnose::Finding> all) {
  std::vector<std::string> entries;
  entries.reserve(record.entry_points.size());
  for (const auto& entry_point : record.entry_points) entries.push_back(entry_point.name);
  const auto any_variant_has = [&](std::string ShaderRecord::Variant::*member) {
    return std::any_of(
        record.variants.begin(), record.variants.end(),
        [&](const ShaderRecord::Variant& variant) { return !(variant.*member).empty(); });
  };
  const char* status = "unchanged";
  if (any_variant_has(&ShaderRecord::Variant::file)) status = "patched";
  if (any_variant_has(&ShaderRecord::Variant::replacement)) status = "replaced";
  if (!record.error.empty()) status = "unreadable";
  return {
      {"hash", hash_text(record.hash)},
      {"fingerprint", record.fingerprint ? hash_text(*record.fingerprint) : ""},
      {"translatorName", printable(record.translator_name)},
      {"stages", stage_names(record.stages())},
      {"name", printable(record.title())},
      {"entries", printable(joined(entries))},
      {"bytes", record.bytes},
      {"status", status},
      {"findings", findings.size()},
      {"rank", findings.empty() ? all.size() : static_cast<std::size_t>(findings[0] - all.data())},
      {"applied", patches_that(Outcome::Kind::Applied, record)},
      {"declined", patches_that(Outcome::Kind::Declined, record)}};
}

}  // namespace

std::string report_page(const ReportSource& source, std::span<const ShaderRecord> records,
                        std::span<const diagnose::Finding> findings) {
  std::map<std::uint64_t, Findings> findings_of;
  for (const auto& finding : findings) findings_of[finding.shader.hash].push_back(&finding);
  std::size_t weight = 1;
  std::set<std::string> origins;
  Json rows = Json::array();
  for (const ShaderRecord& record : records) {
    for (const auto& variant : variants_of(record))
      weight += variant.file.empty() ? 1 : kChangedWeight;
    origins.insert(origin_of(record));
    rows.push_back(row_of(record, findings_of[record.hash], findings));
  }
  origins.erase("");
  std::vector<std::string> details(records.size());
  for_each_in_parallel(records.size(), "shader", [&](std::size_t at) {
    details[at] = script_block(
        "detail-" + hash_text(records[at].hash),
        detail_of(source, records[at], findings_of.at(records[at].hash), kCodeBytes / weight));
  });
  // In a hidden element, so that layout never steps over thousands of blocks.
  return std::string(kPageHtml) + "<style>\n" + kPageCss + "</style>\n<div hidden>\n" +
         script_block("index", {{"origins", origins}, {"shaders", rows}}) + joined(details, "") +
         "</div>\n<script>\n" + kPageJs + "</script>\n</body>\n</html>\n";
}

}  // namespace shadermend
