#include "find/experiment.hpp"

#include "base/digest.hpp"

namespace shadermend::find {

std::uint64_t digest_of(const Experiment& experiment) {
  Digest digest;
  for (const ExperimentRule& rule : experiment) {
    digest.add(std::uint64_t{rule.patches.size()});
    for (const std::uint64_t patch : rule.patches) digest.add(patch);
    digest.add(std::uint64_t{rule.shaders.size()});
    for (const std::uint64_t hash : rule.shaders) digest.add(hash);
  }
  return digest.value();
}

}  // namespace shadermend::find
