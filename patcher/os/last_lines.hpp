#pragma once

#include "os/files.hpp"

namespace shadermend {

// A few lines from the end of what a process printed into `file`; none if it cannot be read.
std::vector<std::string> last_lines(const Path& file);

}  // namespace shadermend
