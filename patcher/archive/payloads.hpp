// What the entries of a Fossilize archive hold. Each function throws FileError.
#pragma once

#include "archive/archive.hpp"
#include "spirv/binary/words.hpp"

namespace shadermend {

// The words are not checked.
std::vector<Word> module_in(Archive& archive, const ArchiveEntry& entry);

}  // namespace shadermend
