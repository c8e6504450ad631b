#include "report/source.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "diagnose/read_findings.hpp"
#include "os/console.hpp"

namespace shadermend::report {

Source::Source(const Path& input, Suspects suspects)
    : path_(input),
      dumped_(is_archive(input) ? std::vector<std::uint64_t>() : dumped_hashes(input)),
      modules_(input),
      suspects_(std::move(suspects)) {
  for (const std::string& error : modules_.errors()) print_warning(error);
  for (std::size_t at = 0; at < modules_.size(); ++at) {
    if (modules_.is_archived(at)) archived_.push_back(at);
  }
  if (dumped_.empty()) return;
  diagnose::Findings found = diagnose::read_findings(input);
  for (const std::string& warning : found.warnings) print_warning(warning);
  findings_ = std::move(found.findings);
  for (std::size_t at = 0; at < findings_.size(); ++at) {
    findings_by_hash_.emplace(findings_[at].shader.hash, at);
  }
}

ShaderRecord Source::record(std::size_t at, std::vector<std::string>& warnings) const {
  return at < dumped_.size() ? describe_dumped(path_, dumped_[at], warnings)
                             : describe_shader(original(at));
}

std::vector<Word> Source::original(std::size_t at) const {
  return at < dumped_.size() ? read_module(unedited_path(path_, dumped_[at]))
                             : modules_.read(archived_[at - dumped_.size()]);
}

std::string Source::suspicion(std::uint64_t hash) const {
  const auto suspect = suspects_.find(hash);
  return suspect == suspects_.end() ? "" : suspect->second;
}

Findings Source::findings(std::uint64_t hash) const {
  Findings found;
  const auto [first, end] = findings_by_hash_.equal_range(hash);
  for (auto at = first; at != end; ++at) found.push_back(&findings_[at->second]);
  return found;
}

std::size_t Source::rank_of(const diagnose::Finding* finding) const {
  return static_cast<std::size_t>(finding - findings_.data());
}

std::vector<std::string> patches_that(Outcome::Kind kind, const ShaderRecord& record) {
  std::vector<std::string> patches;
  for (const ShaderRecord::Variant& variant : record.variants) {
    for (const ShaderRecord::PatchOutcome& outcome : variant.outcomes) {
      if (outcome.kind == kind && std::ranges::count(patches, outcome.patch) == 0) {
        patches.push_back(outcome.patch);
      }
    }
  }
  return patches;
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

}  // namespace shadermend::report
