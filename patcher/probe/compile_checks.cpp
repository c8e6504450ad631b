// Runs during the build. Writes every check's shaders in order, each as its length and its words.
#include <fstream>
#include <iostream>

#include "probe/checks/check.hpp"
#include "toolchain/glsl.hpp"

int main(int argc, char** argv) {
  using namespace shadermend;
  if (argc != 2) return 2;
  std::string text;
  try {
    for (const probe::Check& check : probe::uncompiled_checks()) {
      for (const auto& [stage, source] : check.program.sources) {
        const Word version = stage > Stage::Compute ? kVersion1_4 : kVersion1_0;
        const std::vector<Word> words =
            compile_glsl(std::string(probe::kGlslVersion) + source, stage, {check.name, version});
        text += std::to_string(words.size()) + ",";
        for (const Word word : words) text += std::to_string(word) + ",";
        text += "\n";
      }
    }
  } catch (const SourceError& error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
  return std::ofstream(argv[1]) << text << std::flush ? 0 : 1;
}
