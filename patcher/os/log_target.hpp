// A log is appended to its file, so a slip in its name could spoil the user's work.
#pragma once

#include "os/files.hpp"

namespace shadermend {

// Whether it is a rule file or a module, by its name or by what it holds. A leading ~ is expanded.
bool log_would_spoil(const Path& file);

}  // namespace shadermend
