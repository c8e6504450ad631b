#include "probe/probe.hpp"

namespace shadermend::probe {

std::vector<Check> all_checks() {
  static constexpr Word kWords[] = {
#include "check_words.inc"
  };
  std::vector<Check> checks = uncompiled_checks();
  const Word* next = kWords;
  for (Check& check : checks) {
    for (const auto& [stage, source] : check.program.sources) {
      const Word length = *next++;
      check.shaders.push_back({{next, next + length}, stage});
      next += length;
    }
  }
  return checks;
}

}  // namespace shadermend::probe
