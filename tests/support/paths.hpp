#pragma once

#include <string>

namespace shadermend::test {

std::string source_folder();
// Laid out like a prefix: bin/, share/vulkan/.
std::string build_folder();
// SHADERMEND_TEST_CORPUS, or else the CMake option SHADERMEND_CORPUS.
std::string corpus_folder();

}  // namespace shadermend::test
