// What the page shows of a shader once it is opened.
#pragma once

#include "report/code.hpp"
#include "report/index.hpp"

namespace shadermend::report {

// JSON, by hash. The part must not be empty.
std::string details_of(const Source& source, const Part& part, const Decompiler& decompiler);

}  // namespace shadermend::report
