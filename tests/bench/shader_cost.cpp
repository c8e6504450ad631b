// What neutral patches add to the time that a shader runs.
#include <fmt/core.h>

#include "bench/lighting.hpp"
#include "bench/sections.hpp"
#include "configs/every_config.hpp"
#include "pass/registry.hpp"

namespace shadermend::bench {
namespace {

// Nothing if no shader changes.
Shaders patched(Shaders shaders, const PatchSet& patch_set, Features features) {
  bool changed = false;
  for (gpu::Shader& shader : shaders) {
    Patched result = apply_patches(shader.words, scan(shader.words), patch_set, {features});
    if (result.words.empty()) continue;
    shader.words = std::move(result.words);
    changed = true;
  }
  return changed ? shaders : Shaders();
}

}  // namespace

void shader_cost(Table& table) {
  const Device device = bare_device();
  const std::vector<Shaders> workloads = lighting_workloads();
  const auto add_row = [&](std::string_view title, const Shaders& mended, const Shaders& original) {
    table.row(fmt::format("{} ({})", title, kind_of(mended)),
              known(median_ratio({device, mended}, {device, original})), "x the time",
              title == "neutral" ? at_most(1.03) : Target{});
  };
  for (const Shaders& shaders : workloads) add_row("No patch, for the noise", shaders, shaders);
  std::vector<std::string> lists{"neutral"};
  for (const Patch* patch : all_patches()) {
    if (patch->neutral) lists.push_back(test::usual_config(*patch));
  }
  for (const std::string& list : lists) {
    for (const Shaders& shaders : workloads) {
      const Shaders mended = patched(shaders, test::patch_set_from(list), device->features());
      if (!mended.empty()) add_row(list, mended, shaders);
    }
  }
}

}  // namespace shadermend::bench
