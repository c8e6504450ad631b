#include "cli/find/referee.hpp"

#include <algorithm>

namespace shadermend::find {

Verdict Referee::judge_afresh(const Trial& trial, const Standing& standing) {
  Verdict verdict = Verdict::Good;
  for (unsigned run = 0; run < repeat_ && verdict == Verdict::Good; ++run) {
    const Observation observation = subject_.run(trial, standing);
    verdict = observation.verdict;
    for (const Shader& shader : observation.new_shaders) {
      if (!shaders_.emplace(shader.hash, shader.patches).second) continue;
      for (const std::size_t patch : shader.patches) ++reach_[patch];
    }
  }
  return verdicts_[digest_of(trial)] = verdict;
}

Verdict Referee::judge(const Trial& trial, const Standing& standing) {
  const auto known = verdicts_.find(digest_of(trial));
  return known != verdicts_.end() ? known->second : judge_afresh(trial, standing);
}

Hashes Referee::changed_by(const Indices& patches) const {
  Hashes hashes;
  for (const auto& [hash, own] : shaders_) {
    if (std::ranges::find_first_of(own, patches) != own.end()) hashes.push_back(hash);
  }
  return hashes;
}

bool Referee::changes(std::size_t patch, std::uint64_t shader) const {
  return std::ranges::count(shaders_.at(shader), patch) != 0;
}

std::size_t Referee::reach(std::size_t patch) const {
  const auto found = reach_.find(patch);
  return found == reach_.end() ? 0 : found->second;
}

}  // namespace shadermend::find
