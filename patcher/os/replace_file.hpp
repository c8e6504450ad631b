#pragma once

#include "os/files.hpp"

namespace shadermend {

// write_file() for a file of the user's: it keeps its permissions, a link to it stays a link, and
// a missing folder is created. Throws FileError.
void replace_file(const Path& path, std::string_view bytes);

}  // namespace shadermend
