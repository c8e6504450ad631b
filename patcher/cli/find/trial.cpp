#include "cli/find/trial.hpp"

#include "engine/digest.hpp"

namespace shadermend::find {

std::uint64_t digest_of(const Trial& trial) {
  Digest digest;
  for (const Treatment& treatment : trial) {
    digest.add(std::uint64_t{treatment.patches.size()});
    for (const std::uint64_t patch : treatment.patches) digest.add(patch);
    digest.add(std::uint64_t{treatment.shaders.size()});
    for (const std::uint64_t hash : treatment.shaders) digest.add(hash);
  }
  return digest.value();
}

}  // namespace shadermend::find
