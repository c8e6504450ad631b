#include "support/corpus.hpp"

#include "support/process.hpp"
#include "support/stack.hpp"

namespace shadermend::test {

const std::vector<CorpusModule>& corpus() {
  static std::vector<CorpusModule> modules;
  if (!modules.empty()) return modules;
  const std::string folder = corpus_folder() + "/";
  if (!file_exists(folder)) {
    missing("there is no corpus of shaders at " + folder + " (SHADERMEND_TEST_CORPUS names one)");
  }
  for (const std::string& name : files_in(folder)) {
    if (name.ends_with(".spv")) modules.push_back({name, read_words(folder + name)});
  }
  if (modules.empty()) fail("there is no .spv file in " + folder);
  return modules;
}

}  // namespace shadermend::test
