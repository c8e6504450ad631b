// Modules as files.
#pragma once

#include "os/files.hpp"
#include "spirv/binary/words.hpp"

namespace shadermend {

std::string_view bytes_of(Words words);

// A SPIR-V file of either byte order, as words that scan() accepts. Throws FileError.
std::vector<Word> read_module(const Path& path);

}  // namespace shadermend
