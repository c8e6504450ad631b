#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "bench/sections.hpp"

namespace shadermend::bench {
namespace {

struct Section {
  std::string_view name;
  std::string_view title;
  void (*add_rows)(Table&);
};

constexpr std::array<Section, 12> kSections{{
    {"core", "The core", core},
    {"patches", "Each patch on the modules that it changes, against the null pass", each_patch},
    {"memory", "Peak memory", memory},
    {"growth", "A module ten times larger", growth},
    {"rules", "Rules", rules},
    {"rewrite", "Rewrite rules, against the null pass", rewrite_rules},
    {"layer", "Through the loader", layer},
    {"threads", "Threads", threads},
    {"shaders", "A shader's run time under each neutral patch", shader_cost},
    {"diagnose", "diagnose", diagnose_cost},
    {"live", "Live changes", live_cost},
    {"probe", "probe", probe},
}};

int run(const std::vector<std::string_view>& names) {
  for (const std::string_view name : names) {
    if (std::ranges::count(kSections, name, &Section::name) != 0) continue;
    fmt::print(stderr, "bench: there is no section '{}'\n", name);
    return 2;
  }
  int missed = 0;
  for (const Section& section : kSections) {
    if (!names.empty() && std::ranges::count(names, section.name) == 0) continue;
    fmt::print("{}\n", section.title);
    Table table;
    section.add_rows(table);
    missed += table.run_and_print();
    static_cast<void>(std::fflush(stdout));
  }
  fmt::print("Targets missed: {}\n", missed);
  return 0;
}

}  // namespace
}  // namespace shadermend::bench

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  return shadermend::bench::run({argv + 1, argv + argc});
} catch (const std::exception& error) {
  static_cast<void>(std::fprintf(stderr, "bench: %s\n", error.what()));
  return 1;
}
