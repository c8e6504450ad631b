// Writes rule files. Whatever an application or a shader calls itself stays text in them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rules/device_actions.hpp"
#include "spirv/binary/stage.hpp"

namespace shadermend {

// What a shader can be named by, from the least lasting to the most.
struct ShaderIdentity {
  std::uint64_t hash = 0;
  std::optional<std::uint64_t> fingerprint;
  std::string translator_name;
};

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
  // More shaders, each named by the most lasting name that it has. Beside a replacement that is its
  // hash, since a replacement fits only one layout of bindings and locations.
  std::vector<ShaderIdentity> shaders;

  std::vector<std::string> patches;  // Each from PatchConfig::to_string().
  std::string replacement;
  DeviceActions device_actions;

  std::vector<std::string> skips;  // Names of patches.
  // More shaders: those with a hash in one of the ranges, and those with an OpString that contains
  // one of the texts.
  std::vector<std::pair<std::uint64_t, std::uint64_t>> hash_ranges;
  std::vector<std::string> string_parts;
  std::string uses;
};

// One "[[rule]]" with its keys; one for each kind of name, if its shaders have several kinds.
std::string rule_text(const RuleDraft& rule);
// A whole file: the comment, the version and the rules.
std::string rule_file_text(std::span<const RuleDraft> rules, std::string_view comment = {});

}  // namespace shadermend
