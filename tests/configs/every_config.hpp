// Each patch and defect in the registry, with options that let it run with no layer.
#pragma once

#include <string>
#include <vector>

#include "pass/patch_config.hpp"

namespace shadermend::test {

// All but round-trip, which starts another process. The functions below leave it out too.
std::vector<const Patch*> quick_patches();

// Its name, with a value for each option that it cannot do without.
std::string usual_config(const Patch& patch);
// Those of all patches and defects, and one more for each other keyword or truth value.
std::vector<std::string> every_config();

// Of patches, or of defects. Libraries are the samples. Throws BadPatchConfig.
PatchSet patch_set_from(const std::string& list);
// Every patch with its usual options, and no defect.
PatchSet every_patch();

// "math.spv" is samples/library/math.glsl, compiled; any other is in samples/rewrite.
std::vector<Word> sample_library(const std::string& name);

}  // namespace shadermend::test
