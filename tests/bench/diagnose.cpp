// What `shadermend diagnose` costs: in a shader's run time, and as shaders are created.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <cstdlib>

#include "bench/lighting.hpp"
#include "bench/sections.hpp"
#include "diagnose/findings_folder.hpp"
#include "diagnose/read_findings.hpp"
#include "instrument/instrument.hpp"

namespace shadermend::bench {
namespace {

// With nothing else of the validation layer's. Null if that is not installed.
Device gpu_av_device() try {
  return device_with({{"VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"},
                      {"VK_KHRONOS_VALIDATION_GPUAV_ENABLE", "true"},
                      // This part crashes lavapipe.
                      {"VK_KHRONOS_VALIDATION_GPUAV_POST_PROCESS_DESCRIPTOR_INDEXING", "false"},
                      {"VK_KHRONOS_VALIDATION_VALIDATE_CORE", "false"},
                      {"VK_KHRONOS_VALIDATION_REPORT_FLAGS", "error"}},
                     bare_device);
} catch (const gpu::Error&) {
  return nullptr;
}

void run_time(Table& table) {
  const diagnose::FindingsFolder folder({});
  const Device bare = bare_device();
  const Device gpu_av = gpu_av_device();
  const Device checking =
      device_with({{"SHADERMEND_DIAGNOSE", folder.path()}}, [] { return layered_device(""); });
  for (const Shaders& shaders : lighting_workloads()) {
    table.row(fmt::format("The lighting shader, instrumented ({})", kind_of(shaders)),
              known(median_ratio({checking, shaders}, {bare, shaders})), "x the time",
              at_most(2.5));
    if (!gpu_av) continue;
    table.row(fmt::format("The same under GPU-AV ({})", kind_of(shaders)),
              known(median_ratio({gpu_av, shaders}, {bare, shaders})), "x the time");
  }
  diagnose::Findings findings = diagnose::read_findings(folder.path());
  diagnose::count_shaders(folder.path(), findings);
  if (findings.shaders == 0 || !findings.unchecked.empty()) {
    throw std::runtime_error("the lighting shader was not instrumented");
  }
}

std::vector<Word> instrumented(Words module) {
  static constexpr Instrumentation kInstrumentation{.table_address = 0x10000};
  return instrument(module, 0, {.instrumentation = &kInstrumentation}).words;
}

}  // namespace

void diagnose_cost(Table& table) {
  run_time(table);
  const Modules modules = corpus_where([](Words module) { return !instrumented(module).empty(); });
  const auto instrumenting = [modules] {
    for (const Words module : modules) benchmark::DoNotOptimize(instrumented(module));
  };
  table.row(fmt::format("Instrumenting, against the null pass ({} modules)", modules.size()),
            table.time(tools_pass(modules, ToolsPass::Null)) / table.time(instrumenting),
            "times faster", at_least(1));
}

}  // namespace shadermend::bench
