#pragma once

#include <vector>

#include "spirv/binary/words.hpp"

namespace shadermend::test {

// The module without the marks that keep a patch from running on it a second time.
std::vector<Word> without_marks(Words module);

}  // namespace shadermend::test
