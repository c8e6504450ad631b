// What comes of running patches on a module.
#pragma once

#include <string>
#include <vector>

#include "pass/patch.hpp"

namespace shadermend {

// The sites of one rule in a user's library.
struct RuleSites {
  std::string rule;
  std::uint32_t sites = 0;
};

struct Outcome {
  enum class Kind : std::uint8_t { NothingToDo, Applied, Declined };

  const Patch* patch = nullptr;
  Kind kind = Kind::NothingToDo;
  std::uint32_t sites = 0;
  // Why it declined; else a remark, such as what it had to leave out. Often empty.
  std::string reason;
  std::vector<RuleSites> rules;  // Of `rewrite`: those that matched.
};

// What the patched code needs from the layer.
struct HostRequirements {
  HostInputs inputs;       // Those that it reads.
  Word subgroup_size = 0;  // To require of the driver; 0 for none.
  HostActions actions;

  // They hold even where the code stays as it is.
  bool change_stage() const { return subgroup_size != 0 || !actions.empty(); }
};

struct Patched {
  std::vector<Word> words;  // Empty if nothing changed.
  // In running order: one for each PatchConfig, and for each patch that another one brought in.
  std::vector<Outcome> outcomes;
  PipelineParts depends_on;
  HostRequirements requirements;
};

}  // namespace shadermend
