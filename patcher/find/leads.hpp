// What the shaders of an instrumented run have reported, as patches to try first.
#pragma once

#include "find/candidates.hpp"
#include "os/files.hpp"

namespace shadermend::find {

// Completes `observation` from the findings in `dump`, and returns a few lines on them.
std::string add_leads(Observation& observation, const Path& dump, const Candidates& candidates);

}  // namespace shadermend::find
