#pragma once

#include "os/files.hpp"

namespace shadermend {

// A regular file that its owner may not write, which holds for root too, or that this user may not.
bool is_read_only(const Path& path);
// Throws FileError if no file can be made in `folder`, or in its nearest parent that exists.
void refuse_read_only_folder(const Path& folder);

// write_file() for a file of the user's: it keeps its permissions, a link to it stays a link, and
// a missing folder is created. Throws FileError.
void replace_file(const Path& path, std::string_view bytes);

}  // namespace shadermend
