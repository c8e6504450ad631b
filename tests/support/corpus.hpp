#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/paths.hpp"

namespace shadermend::test {

struct CorpusModule {
  std::string name;  // Relative to corpus_folder().
  std::vector<std::uint32_t> words;
};

// Every .spv file in corpus_folder(), by name. Skips the test if there is no such folder.
const std::vector<CorpusModule>& corpus();

}  // namespace shadermend::test
