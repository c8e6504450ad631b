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

std::string dxvk_name(std::mt19937_64& random) {
  std::string name = "FS_";
  while (name.size() < 43) name += hash_text(random()).substr(8);
  return name;
}

// The corpus, with a name in each module as DXVK gives one.
std::vector<std::vector<Word>> named_corpus() {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): the same names each run.
  std::vector<std::vector<Word>> modules;
  for (const Words module : corpus()) {
    std::vector<Word>& words = modules.emplace_back(module.begin(), module.begin() + kHeaderWords);
    const std::string name = dxvk_name(random);
    words.push_back(static_cast<Word>(2 + words_for_string(name)) << spv::WordCountShift |
                    spv::OpString);
    words.push_back(words[3]);
    ++words[3];
    append_string(words, name);
    words.insert(words.end(), module.begin() + kHeaderWords, module.end());
  }
  return modules;
}

struct Key {
  const char* title;
  std::string (*line)(std::mt19937_64& random);
};

constexpr Key kKeys[] = {
    {"hash", [](std::mt19937_64& random) { return "hash = '" + hash_text(random()) + "'"; }},
    {"fingerprint",
     [](std::mt19937_64& random) { return "fingerprint = '" + hash_text(random()) + "'"; }},
    {"exact string",
     [](std::mt19937_64& random) { return "string = '" + dxvk_name(random) + "'"; }},
    {"*string*",
     [](std::mt19937_64& random) { return "string = '*" + hash_text(random()).substr(8) + "*'"; }},
    {"numbered *string*", [](std::mt19937_64& random) {
       return fmt::format("string = '*shader_{}.dxbc*'", random() % 100'000);
     }}};

std::function<void()> matching(const Key& key, unsigned count, const Modules& modules) {
  std::mt19937_64 random(count);
  std::string text = "version = 1\n";
  while (count-- != 0) text += "[[rule]]\n" + key.line(random) + "\npatches = 'isnan'\n";
  const Path file = Path(BUILD_FOLDER) / fmt::format("bench-rules-{}.toml", getpid());
  write_file(file, text);
  const auto matcher = std::make_shared<Matcher>(file);
  remove(file);
  if (!matcher->engine.may_change_code()) throw FileError(file, "its rules were not loaded");
  return [matcher, modules] {
    for (const Words module : modules) benchmark::DoNotOptimize(matcher->engine.mend(module, {}));
  };
}

}  // namespace

void rules(Table& table) {
  static const std::vector<std::vector<Word>> named = named_corpus();
  const Modules modules(named.begin(), named.end());
  const Figure walk = table.time(bare_walk(modules));
  for (const Key& key : kKeys) {
    const Figure few = table.time(matching(key, 10, modules));
    table.row(fmt::format("Matching a module against 10 {} rules", key.title), few / walk,
              "bare walks");
    table.row(fmt::format("10,000 {} rules against 10", key.title),
              table.time(matching(key, 10'000, modules)) / few, "x the time", at_most(2));
  }
}

}  // namespace shadermend::bench
