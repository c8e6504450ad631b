// Runs a set of patches on one module.
#pragma once

#include "pass/outcome.hpp"
#include "pass/patch_config.hpp"

namespace shadermend {

// `summary` is scan(words). Throws Malformed, or std::bad_alloc.
Patched apply_patches(Words words, const ModuleSummary& summary, const PatchSet& patch_set,
                      const Context& context);

// Reads the whole module as patching would, ids included. Throws Malformed.
void check_structure(Words words);

}  // namespace shadermend
