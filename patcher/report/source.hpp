// The shaders that a report shows: those of a dump, of Fossilize archives, or of both.
#pragma once

#include <map>

#include "archive/module_list.hpp"
#include "diagnose/finding.hpp"
#include "diagnose/suspects.hpp"

namespace shadermend::report {

using diagnose::Suspects;
using Findings = std::vector<const diagnose::Finding*>;

// It keeps only where each shader is, and reads one when asked.
class Source {
 public:
  // Warns of what it cannot list. Throws FileError if `input` itself is at fault.
  Source(const Path& input, Suspects suspects);

  const Path& path() const { return path_; }
  // The dump's come first. An archive may hold one of those again.
  std::size_t size() const { return dumped_.size() + archived_.size(); }
  // These two throw FileError. A damaged record only adds to `warnings`.
  ShaderRecord record(std::size_t at, std::vector<std::string>& warnings) const;
  std::vector<Word> original(std::size_t at) const;

  // Empty unless the shader is a suspect.
  std::string suspicion(std::uint64_t hash) const;
  // The most harmful first.
  Findings findings(std::uint64_t hash) const;
  // Its place among the findings of all shaders.
  std::size_t rank_of(const diagnose::Finding* finding) const;

 private:
  Path path_;
  std::vector<std::uint64_t> dumped_;
  ModuleList modules_;
  std::vector<std::size_t> archived_;  // Places in `modules_`.
  Suspects suspects_;
  std::vector<diagnose::Finding> findings_;
  std::multimap<std::uint64_t, std::size_t> findings_by_hash_;
};

// With their options, each once, over all variants.
std::vector<std::string> patches_that(Outcome::Kind kind, const ShaderRecord& record);
// The application and the driver. Printable.
std::string origin_of(const ShaderRecord& record);

}  // namespace shadermend::report
