// Matching a module against few rules and many.
#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <unistd.h>

#include <random>

#include "bench/modules.hpp"
#include "bench/sections.hpp"
#include "engine/engine.hpp"
#include "os/files.hpp"

namespace shadermend::bench {
namespace {

struct Matcher {
  explicit Matcher(const Path& rules) : configuration({.rules = rules}, log) {}

  Log log{LogLevel::Warn};
  Configuration configuration;
  Engine engine{configuration, {}};
};

std::function<void()> matching(unsigned count) {
  std::mt19937_64 random(count);
  std::string text = "version = 1\n";
  while (count-- != 0) {
    text += fmt::format("[[rule]]\nhash = \"{}\"\npatches = [\"isnan\"]\n", hash_text(random()));
  }
  const Path file = Path(BUILD_FOLDER) / fmt::format("bench-rules-{}.toml", getpid());
  write_file(file, text);
  const auto matcher = std::make_shared<Matcher>(file);
  remove(file);
  if (!matcher->engine.may_change_code()) throw FileError(file, "its rules were not loaded");
  return [matcher] {
    for (const Words module : corpus()) benchmark::DoNotOptimize(matcher->engine.mend(module, {}));
  };
}

}  // namespace

void rules(Table& table) {
  const Figure few = table.time(matching(10));
  table.row("Matching a module against 10 hash rules", few / table.time(bare_walk(corpus())),
            "bare walks");
  table.row("10,000 hash rules against 10", table.time(matching(10'000)) / few, "x the time",
            at_most(2));
}

}  // namespace shadermend::bench
