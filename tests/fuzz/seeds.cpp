// Usage: fuzz_seeds FOLDER SOURCE...
//
// Writes the fuzzers' first inputs into FOLDER/TARGET, from the registry and from GLSL files.
#include <algorithm>
#include <map>

#include "archive/archive_writer.hpp"
#include "configs/every_config.hpp"
#include "os/files.hpp"
#include "spirv/binary/module_file.hpp"
#include "toolchain/glsl.hpp"

namespace shadermend::fuzz {
namespace {

void write_seed(const Path& folder, std::string_view bytes) {
  create_folder(folder);
  write_file(folder / ("seed-" + std::to_string(std::hash<std::string_view>()(bytes))), bytes);
}

void write_compiled(const Path& folder, const Path& source) {
  const std::map<Path, Stage> stages{
      {".vert", Stage::Vertex}, {".frag", Stage::Fragment}, {".comp", Stage::Compute}};
  const std::string text = read_file(source, kMaxModuleBytes);
  for (const Word version : {kVersion1_0, kVersion1_5}) {
    if (source.extension() == ".glsl") {
      const Word with_subgroups = std::max(version, kVersion1_3);
      write_seed(folder / "library", bytes_of(compile_glsl_library(text, source, with_subgroups)));
      continue;
    }
    const GlslOptions options{source, version, version == kVersion1_5};
    const std::vector<Word> words = compile_glsl(text, stages.at(source.extension()), options);
    write_seed(folder / "module", bytes_of(words));
    write_seed(folder / "archive", test::archive_of({test::module_entry(words)}));
  }
}

}  // namespace
}  // namespace shadermend::fuzz

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  using namespace shadermend;
  const Path folder = argv[1];
  for (const std::string& config : test::every_config()) {
    fuzz::write_seed(folder / "list", "neutral, " + config);
    fuzz::write_seed(folder / "rules", "version = 1\n[[rule]]\npatches = ['" + config + "']\n");
  }
  for (const char* source : std::span(argv + 2, argv + argc)) fuzz::write_compiled(folder, source);
}
