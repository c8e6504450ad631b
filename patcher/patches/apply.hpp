// Runs a selection of patches on one module.
#pragma once

#include <string>
#include <vector>

#include "patches/choice.hpp"
#include "patches/context.hpp"

namespace shadermend {

struct Outcome {
  enum class Kind : std::uint8_t { NothingToDo, Applied, Declined };

  const Patch* patch = nullptr;
  Kind kind = Kind::NothingToDo;
  std::uint32_t sites = 0;
  // Why it declined; else a remark, such as what it had to leave out. Often empty.
  std::string reason;
};

// What the patched code needs from the layer.
struct Demands {
  bool workgroup_count = false;  // It reads PipelineState::count_set.
  Word subgroup_size = 0;        // To require of the driver; 0 for none.
};

struct Patched {
  std::vector<Word> words;  // Empty if nothing changed.
  // In running order: one for each choice, and for each patch that another one brought in.
  std::vector<Outcome> outcomes;
  PipelineParts depends_on;
  Demands demands;
};

// `facts` are scan(words). Throws Malformed, or std::bad_alloc.
Patched apply_patches(Words words, const Facts& facts, const Selection& selection,
                      const Context& context);

// Reads the whole module as patching would, ids included. Throws Malformed.
void check_structure(Words words);

}  // namespace shadermend
