#include "find/experiment.hpp"

#include <algorithm>
#include <map>

#include "base/digest.hpp"

namespace shadermend::find {

Experiment experiment_of(std::vector<PatchOnShader> pairs) {
  std::ranges::sort(pairs);
  std::map<std::uint64_t, Indices> by_shader;
  for (const auto& [shader, patch] : pairs) by_shader[shader].push_back(patch);
  std::map<Indices, ShaderIds> by_patches;
  for (const auto& [shader, patches] : by_shader) by_patches[patches].push_back(shader);
  Experiment experiment;
  experiment.reserve(by_patches.size());
  for (const auto& [patches, shaders] : by_patches) experiment.push_back({patches, shaders});
  return experiment;
}

std::uint64_t digest_of(const Experiment& experiment) {
  Digest digest;
  for (const ExperimentRule& rule : experiment) {
    digest.add(std::uint64_t{rule.patches.size()});
    for (const std::uint64_t patch : rule.patches) digest.add(patch);
    digest.add(std::uint64_t{rule.shaders.size()});
    for (const std::uint64_t id : rule.shaders) digest.add(id);
    if (rule.device_change) digest.add(std::uint64_t{*rule.device_change});
  }
  return digest.value();
}

}  // namespace shadermend::find
