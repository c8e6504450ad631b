#include "find/experiment_cache.hpp"

#include <algorithm>

namespace shadermend::find {

Verdict ExperimentCache::judge_afresh(const Experiment& experiment,
                                      const SearchProgress& progress) {
  Verdict verdict = Verdict::Good;
  for (unsigned run = 0; run < repeat_ && verdict == Verdict::Good; ++run) {
    const Observation observation = subject_.run(experiment, progress);
    verdict = observation.verdict;
    for (const Shader& shader : observation.new_shaders) {
      if (!shaders_.emplace(shader.hash, shader.patches).second) continue;
      for (const std::size_t patch : shader.patches) ++reach_[patch];
    }
  }
  return verdicts_[digest_of(experiment)] = verdict;
}

Verdict ExperimentCache::judge(const Experiment& experiment, const SearchProgress& progress) {
  const auto known = verdicts_.find(digest_of(experiment));
  return known != verdicts_.end() ? known->second : judge_afresh(experiment, progress);
}

Hashes ExperimentCache::changed_by(const Indices& patches) const {
  Hashes hashes;
  for (const auto& [hash, own] : shaders_) {
    if (std::ranges::find_first_of(own, patches) != own.end()) hashes.push_back(hash);
  }
  return hashes;
}

bool ExperimentCache::changes(std::size_t patch, std::uint64_t shader) const {
  return std::ranges::count(shaders_.at(shader), patch) != 0;
}

std::size_t ExperimentCache::reach(std::size_t patch) const {
  const auto found = reach_.find(patch);
  return found == reach_.end() ? 0 : found->second;
}

}  // namespace shadermend::find
