// The files that patches' options name.
#pragma once

#include <functional>
#include <string>

#include "os/files.hpp"

namespace shadermend {

// The list of patches again, with `rename`'s result in place of each file. It must have been
// checked.
std::string with_files_renamed(const std::string& list,
                               const std::function<std::string(const Path&)>& rename);

}  // namespace shadermend
