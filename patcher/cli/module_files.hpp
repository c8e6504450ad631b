#pragma once

#include "os/files.hpp"
#include "spirv/binary/module_file.hpp"

namespace shadermend {

// read_module(), with the ids and the structure checked too. Throws FileError.
std::vector<Word> read_checked_module(const Path& path);

// The files in and below `folder` that are named .spv or start as SPIR-V does, sorted, and relative
// to it. Leaves out hidden files and the folder `except`. Adds to `errors` what it cannot list.
std::vector<Path> find_modules(const Path& folder, const Path& except,
                               std::vector<std::string>& errors);

}  // namespace shadermend
