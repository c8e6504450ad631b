#pragma once

#include "report/source.hpp"

namespace shadermend::report {

// A rule that does to this shader what the dump's run did, and mends its findings. If it names a
// file, a comment says where to save it.
std::string rule_for(const ShaderRecord& record, const Findings& findings);

}  // namespace shadermend::report
