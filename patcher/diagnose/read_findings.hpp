#pragma once

#include "diagnose/finding.hpp"

namespace shadermend::diagnose {

// Of a folder that the layer's `diagnose` setting named. It may still be writing there. Throws
// FileError if the folder cannot be read.
Findings read_findings(const Path& folder);

// Adds the count of shaders, and those that ran without checks. It reads every record.
void count_shaders(const Path& folder, Findings& findings);

}  // namespace shadermend::diagnose
