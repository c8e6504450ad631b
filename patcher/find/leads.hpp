// What the instrumented shaders of a search's first run suggest.
#pragma once

#include "find/candidates.hpp"
#include "find/experiment.hpp"
#include "os/files.hpp"

namespace shadermend::find {

// The most harmful finding's first. `modules` are those of the run that wrote `dump`. There are
// none if the device cannot report.
std::vector<PatchOnShader> leads_in(const Path& dump, const std::vector<Shader>& modules,
                                    const Candidates& candidates);

}  // namespace shadermend::find
