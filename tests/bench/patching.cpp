// Patching, against a bare walk and SPIRV-Tools.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "bench/modules.hpp"
#include "bench/sections.hpp"
#include "configs/every_config.hpp"
#include "pass/registry.hpp"

namespace shadermend::bench {
namespace {

void against_tools(Table& table, std::string_view title, const PatchSet& patch_set,
                   const Modules& modules, ToolsPass pass, double times) {
  table.row(fmt::format("{} ({} modules)", title, modules.size()),
            table.time(tools_pass(modules, pass)) / table.time(patching(modules, patch_set)),
            "times faster", at_least(times));
}

// The fixed cost of a module weighs most on the small ones, which sample applications mostly have.
void against_null_pass(Table& table, std::string_view title, const std::string& list, double times,
                       double times_if_small) {
  constexpr std::size_t kSmallBytes = 3072;
  const PatchSet patch_set = test::patch_set_from(list);
  Modules modules = changed_by(patch_set);
  against_tools(table, fmt::format("{}, against the null pass", title), patch_set, modules,
                ToolsPass::Null, times);
  std::erase_if(modules, [](Words module) { return module.size_bytes() >= kSmallBytes; });
  if (modules.empty()) return;
  against_tools(table, "The same, under 3 KB", patch_set, modules, ToolsPass::Null, times_if_small);
}

}  // namespace

void core(Table& table) {
  const Figure walk = table.time(bare_walk(corpus()));
  table.row(fmt::format("A bare walk ({} modules)", corpus().size()),
            walk / known(static_cast<double>(corpus().size()) / 1e6), "us a module");
  const auto scanning = [] {
    for (const Words module : corpus()) benchmark::DoNotOptimize(scan(module));
  };
  table.row("The scan", table.time(scanning) / walk, "bare walks");
  table.row("SPIRV-Tools' null pass", table.time(tools_pass(corpus(), ToolsPass::Null)) / walk,
            "bare walks");

  against_null_pass(table, "The main three", kMainThree, 30, 20);
  against_null_pass(table, "neutral", "neutral", 8, 6);
  against_null_pass(table, "neutral with safe-sqrt and safe-trig", "neutral,safe-sqrt,safe-trig", 8,
                    6);
  const PatchSet clamp = test::patch_set_from("clamp-index");
  Modules both = changed_by(clamp);
  std::erase_if(both, [](Words module) { return !tools_accept(module, ToolsPass::RobustAccess); });
  against_tools(table, "clamp-index, against robust access", clamp, both, ToolsPass::RobustAccess,
                20);
}

void each_patch(Table& table) {
  for (const Patch* patch : test::quick_patches()) {
    const PatchSet patch_set = test::patch_set_from(test::usual_config(*patch));
    const Modules modules = changed_by(patch_set);
    if (!modules.empty())
      against_tools(table, patch->name, patch_set, modules, ToolsPass::Null, 10);
  }
}

}  // namespace shadermend::bench
