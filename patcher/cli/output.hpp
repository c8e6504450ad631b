#pragma once

#include "engine/files.hpp"

namespace shadermend {

// "-", or a name such as /dev/stdout for it.
bool is_standard_output(const Path& path);

// Writes a file that the user named: whole or not at all, creating its folder and keeping a link
// to it. A device or a pipe is written to and never replaced. Throws FileError.
void write_output(const Path& path, std::string_view bytes);

}  // namespace shadermend
