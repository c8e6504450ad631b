// Writes rule files. Whatever an application or a shader calls itself stays text in them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "spirv/binary/stage.hpp"

namespace shadermend {

// Empty members are left out.
struct RuleDraft {
  std::string comment;    // May have several lines.
  bool disabled = false;  // The whole rule is written as a comment.
  std::string name;

  // Plain text, which is written as a glob that matches just it.
  std::string app;
  std::string engine;
  std::string exe;
  std::string device;

  std::string driver;          // From driver_name().
  std::string driver_version;  // From driver_version_text(), or bounds.
  Stages stages;
  std::vector<std::uint64_t> hashes;

  std::vector<std::string> patches;  // Each from PatchConfig::spelling().
  std::string replacement;
};

// One "[[rule]]" with its keys.
std::string rule_text(const RuleDraft& rule);
// A whole file: the comment, the version and the rules.
std::string rule_file_text(std::span<const RuleDraft> rules, std::string_view comment = {});

}  // namespace shadermend
