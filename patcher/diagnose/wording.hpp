// Findings as text and as JSON.
#pragma once

#include "diagnose/finding.hpp"

namespace shadermend::diagnose {

// "marble.frag:16  pow(-0.004, 2.5) is undefined, ...". Printable.
std::string headline(const Finding& finding);
// "412 invocations; safe-pow mends it".
std::string count_and_patch(const Finding& finding);

std::string findings_text(const Findings& findings, bool colour);
// One sentence with the counts, and the shaders that ran without checks.
std::string summary_text(const Findings& findings);
std::string findings_json(const Findings& findings);

}  // namespace shadermend::diagnose
