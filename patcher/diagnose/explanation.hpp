// From a shader's report to what happened, in words, and the patch for it.
#pragma once

#include "diagnose/finding.hpp"
#include "spirv/ir/module.hpp"

namespace shadermend::diagnose {

// Sets the finding's kind, origin, sink, values, message and patch. Throws Malformed if the report
// does not fit the instruction.
void explain(const FaultTable::Entry& report, Instruction site, Finding& finding);

// Short, and without a point if it is whole: "-0.004", "3", "inf".
std::string number_text(double number);

}  // namespace shadermend::diagnose
