// One rule: these patches, on these shaders, in this application, on this driver.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "pass/patch_config.hpp"
#include "rules/device_actions.hpp"
#include "rules/driver.hpp"
#include "rules/names.hpp"
#include "spirv/binary/declarations.hpp"
#include "spirv/binary/grammar.hpp"

namespace shadermend {

struct HashRange {
  std::uint64_t first = 0;
  std::uint64_t last = 0;
};

// An opcode, extended instruction, builtin or capability.
struct Use {
  grammar::Vocabulary vocabulary;
  Word value;
};

// The keys that say which application a rule is about, as folded globs.
struct ApplicationKeys {
  std::vector<std::string> apps;
  std::vector<std::string> engines;
  std::vector<std::string> exes;

  bool empty() const { return apps.empty() && engines.empty() && exes.empty(); }
  bool match(const FoldedTarget& target) const;
};

// A key that is absent is empty here. Every other must match, by any one of its items.
struct Rule {
  std::string name;
  std::string file;
  std::uint32_t line = 0;

  ApplicationKeys application;
  std::vector<std::uint32_t> drivers;
  std::vector<std::uint32_t> vendors;
  // Both from the one key `device`.
  std::vector<std::string> device_names;
  std::vector<std::uint32_t> device_ids;
  std::vector<VersionRange> driver_versions;

  Stages stages;
  std::vector<std::string> entries;
  std::vector<HashRange> hashes;
  std::vector<std::uint64_t> fingerprints;
  std::vector<std::string> strings;
  std::vector<Use> uses;

  // Null if it adds none. Shared, since thousands of rules may name one long list.
  std::shared_ptr<const PatchSet> patches;
  std::vector<const Patch*> skips;
  std::string replacement;  // As written, until load_rules() makes it absolute.
  DeviceActions device_actions;

  // "file:line: rule 'name'".
  std::string title() const;
  bool picks_shaders() const;
  bool matches(const FoldedTarget& target) const;
  // The keys `string` and `uses`. RuleSet looks after `hash` and `fingerprint`.
  bool matches_content(Words module, const ModuleSummary& summary) const;
  bool matches(const EntryPointName& entry_point) const;
  // Adds its `patches`, then takes out its `skip`.
  void edit(PatchSet& patch_set) const;
};

}  // namespace shadermend
