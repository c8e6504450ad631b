// SPIRV-Tools tells ids of the same name apart as i, i_0, i_1 and so on. For each of them it tries
// every number from 0, which takes seconds once a compiler has written thousands of `param`s.
#pragma once

#include <vector>

#include "spirv/binary/words.hpp"

namespace shadermend {

struct RepeatedNames {
  std::size_t count = 0;
  std::vector<Word> instructions;  // That many OpNames, each with the name that an id would get.
};

RepeatedNames number_repeated_names(Words module);

}  // namespace shadermend
