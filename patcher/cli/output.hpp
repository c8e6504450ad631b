#pragma once

#include "os/files.hpp"

namespace shadermend {

// "-", or a name such as /dev/stdout for it.
bool is_standard_output(const Path& path);

// Throws UsageError if `output` is the file `input`, which the message calls `what`.
void refuse_to_overwrite(const Path& output, const Path& input, const std::string& what);
// Throws FileError if `output` is a folder, or ends as one's name does.
void refuse_folder(const Path& output);

// Writes a file that the user named: whole or not at all, creating its folder and keeping its
// permissions and a link to it. A device or a pipe is written to and never replaced. Throws
// FileError.
void write_output(const Path& path, std::string_view bytes);

}  // namespace shadermend
