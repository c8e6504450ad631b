#pragma once

#include "diagnose/finding.hpp"
#include "spirv/ir/module.hpp"

namespace shadermend::diagnose {

// From OpLine, or from non-semantic debug information. A label has the line of its block's code.
SourceLine source_line_of(Instruction instruction);

}  // namespace shadermend::diagnose
