// What `inspect` finds out about one module, and how it says so.
#pragma once

#include "base/json.hpp"
#include "engine/record.hpp"
#include "pass/outcome.hpp"
#include "pass/patch_config.hpp"

namespace shadermend {

struct Inspection {
  ShaderRecord record;
  std::string version;
  std::string generator;
  std::vector<std::string> capabilities;
  std::vector<std::string> extensions;
  std::vector<std::string> builtins;
  std::vector<std::string> resources;
  std::optional<std::string> complaint;
  std::vector<ShaderRecord::PatchOutcome> applying;
  std::vector<ShaderRecord::PatchOutcome> declining;
  std::vector<std::string> needing_options;
  std::vector<RuleSites> rules;
};

// With no patch `chosen`, each is tried with its defaults. Throws Malformed.
Inspection inspect(Words words, const PatchSet& chosen);

Json json_of(const Inspection& inspection);
std::string text_of(const Inspection& inspection);

}  // namespace shadermend
