// Each patch and defect in the registry, in a form that runs with no layer.
#pragma once

#include <string>
#include <vector>

#include "patches/choice.hpp"

namespace shadermend::test {

// Its name, with a value for each option that it cannot do without.
std::string usual_choice(const Patch& patch);
// Those of all patches and defects, and one more for each other keyword or truth value.
std::vector<std::string> every_choice();

// Of patches, or of defects. Any library is the sample. Throws BadChoice.
Selection selection_from(const std::string& list);
// The usual choice of every patch, and no defect.
Selection every_patch();

std::vector<Word> sample_library();

}  // namespace shadermend::test
