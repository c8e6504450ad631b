#include "diagnose/read_findings.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "diagnose/explanation.hpp"
#include "diagnose/source_lines.hpp"
#include "diff/listing.hpp"
#include "engine/diagnosis.hpp"
#include "engine/fault_log.hpp"
#include "pass/patch_list.hpp"
#include "spirv/binary/module_file.hpp"

namespace shadermend::diagnose {
namespace {

constexpr std::size_t kContextLines = 2;

// All that was reported of one fault at one instruction.
struct Site {
  void add(const FaultLog::Report& report) {
    const auto worth = [](const FaultTable::Entry& entry) {
      return std::tuple(Tag{entry.tag}.origin(), entry.flags & FaultTable::kHasOperands,
                        -static_cast<int>(Tag{entry.tag}.sink()));
    };
    if (counts.empty() || worth(report.entry) > worth(example)) example = report.entry;
    counts[Tag{report.entry.tag}.sink()] += report.count;
  }

  // One invocation can be counted at several sinks.
  std::uint64_t count() const {
    std::uint64_t most = 0;
    for (const auto& [sink, count] : counts) most = std::max(most, count);
    return most;
  }

  FaultTable::Entry example{};
  std::map<Sink, std::uint64_t> counts;
};

using Sites = std::map<std::pair<Word, Stage>, Site>;  // By the tag's fault and site.
using Code = std::pair<std::uint64_t, Word>;           // FaultTable::Entry's hash and code.

std::vector<Word> read_code(const Path& folder, const ShaderRecord& record, Word code) {
  std::vector<Path> files{original_path(folder, record.hash),
                          spare_original_path(folder, record.hash)};
  for (const ShaderRecord::Variant& variant : record.variants) {
    if (!variant.file.empty()) files.push_back(folder / variant.file);
  }
  for (const Path& file : files) {
    if (!std::filesystem::exists(file)) continue;
    std::vector<Word> words = read_module(file);
    if (static_cast<Word>(module_hash(words)) == code) return words;
  }
  throw FileError(files[0], "the code that reported is not in the folder");
}

// A module's instructions as text, found by their results.
class Listing {
 public:
  explicit Listing(Words words) : lines_(listing_of(words)) {
    std::size_t at = lines_.size() - scan(words).instructions;
    for_each_instruction(words, [&](Words instruction) {
      const std::size_t result_at = grammar::layout_of(opcode_of(instruction[0])).result_at;
      if (result_at != 0 && result_at < instruction.size()) line_of_[instruction[result_at]] = at;
      ++at;
    });
  }

  void quote(Id id, Finding& finding) const {
    const std::size_t at = line_of_.at(id);
    finding.instruction = lines_.at(at);
    for (std::size_t near = at - std::min(at, kContextLines);
         near <= at + kContextLines && near < lines_.size(); ++near) {
      if (near != at) (near < at ? finding.before : finding.after).push_back(lines_[near]);
    }
  }

 private:
  std::vector<std::string> lines_;
  std::map<Id, std::size_t> line_of_;
};

// A patch can decline, or find nothing that it knows.
bool changes(const std::string& patch, Words words) {
  const PatchSet patches = parse_patch_list(patch, ListOf::Patches).patch_set;
  return !apply_patches(words, scan(words), patches, {Features::all()}).words.empty();
}

void add_findings(const Path& folder, Code code, const Sites& sites, Findings& all) {
  const ShaderRecord record = read_record(folder, code.first);
  const std::vector<Word> words = read_code(folder, record, code.second);
  Module module(words, scan(words));
  const Listing listing(words);
  for (const auto& [key, site] : sites) {
    const Instruction instruction = module.definition(Tag{key.first}.site());
    Finding finding{.shader = record, .stage = key.second, .count = site.count()};
    explain(site.example, instruction, finding);
    if (!finding.patch.empty() && !changes(finding.patch, words)) finding.patch.clear();
    finding.source = source_line_of(instruction);
    listing.quote(instruction.id(), finding);
    all.findings.push_back(std::move(finding));
  }
}

// What can hang or crash, then what makes a NaN, then wrong numbers, then what only spreads a NaN,
// and last what most drivers forgive.
int harm_of(const Finding& finding) {
  switch (finding.kind) {
    case Fault::LoopLimit: return 7;
    case Fault::Index:
    case Fault::BufferIndex: return 6;
    case Fault::IntegerDivision:
    case Fault::Shift:
    case Fault::Conversion: return 4;
    case Fault::IncomingNan: return 3;
    case Fault::Clamp:
    case Fault::Smoothstep: return 2;
    default: return finding.origin == Origin::Made ? 5 : 1;
  }
}

std::vector<FaultLog> read_logs(const Path& folder, std::vector<std::string>& warnings) {
  std::vector<FaultLog> logs;
  for (const Path& path : list_fault_logs(folder)) {
    try {
      logs.push_back(read_fault_log(path));
    } catch (const FileError& error) {
      warnings.emplace_back(error.what());
    }
  }
  return logs;
}

}  // namespace

Findings read_findings(const Path& folder) {
  Findings all;
  std::map<Code, Sites> reported;
  std::set<std::string> refusals;
  for (const FaultLog& log : read_logs(folder, all.warnings)) {
    if (!log.refusal.empty())
      refusals.insert("cannot diagnose on " + log.device + ": " + log.refusal);
    all.devices += log.refusal.empty() ? 1 : 0;
    if (log.reports.size() > FaultTable::kSize / 2) {
      all.warnings.emplace_back("there are so many faults that some may be missing");
    }
    for (const FaultLog::Report& report : log.reports) {
      const FaultTable::Entry& entry = report.entry;
      const auto stage = std::min(static_cast<Stage>(entry.flags & 0xFF), Stage::Other);
      reported[{entry.hash(), entry.code}][{entry.tag & Tag::kFaultAndSite, stage}].add(report);
    }
  }
  all.refusals.assign(refusals.begin(), refusals.end());
  for (const auto& [code, sites] : reported) {
    try {
      add_findings(folder, code, sites, all);
    } catch (const std::exception& error) {
      all.warnings.push_back("a fault of shader " + hash_text(code.first) +
                             " cannot be shown: " + error.what());
    }
  }
  std::ranges::stable_sort(all.findings, std::greater(), [](const Finding& finding) {
    return std::pair(harm_of(finding), finding.count);
  });
  return all;
}

void count_shaders(const Path& folder, Findings& findings) {
  std::set<std::uint64_t> runs;
  std::vector<std::string> said_already;
  for (const FaultLog& log : read_logs(folder, said_already)) {
    if (log.refusal.empty()) runs.insert(log.settings);
  }
  for (const ShaderRecord& record : read_dump(folder).records) {
    // The folder may hold an earlier run's dump too.
    if (!runs.contains(record.settings)) continue;
    ++findings.shaders;
    std::string reason = record.error;
    for (const ShaderRecord::Variant& variant : record.variants) {
      for (const ShaderRecord::PatchOutcome& outcome : variant.outcomes) {
        if (outcome.patch == kDiagnoseOutcome) reason = outcome.reason;
      }
    }
    if (!reason.empty()) findings.unchecked.push_back({record.hash, reason});
  }
}

}  // namespace shadermend::diagnose
