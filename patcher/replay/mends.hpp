// The search for patches that get a shader through the driver.
#pragma once

#include "replay/replay.hpp"

namespace shadermend::replay {

struct Mend {
  std::vector<std::string> spellings() const;

  std::size_t shader = 0;  // In the failing pipeline.
  PatchSet patches;
};

// Says of each patched pipeline whether the fault is gone.
using Judge = Callback<std::vector<bool>(std::span<const Mend> mends, std::span<Pipeline> patched)>;

// The first of `candidates` that avoids the fault, in one of the shaders; or else the fewest that
// do so together. The judge gets up to `batch` at a time.
std::optional<Mend> find_mend(const Pipeline& failing, std::span<const PatchConfig> candidates,
                              Features features, std::size_t batch, Judge judge);

// One that also serves every other set of values that the workload gives that entry point.
std::optional<Mend> find_mend(const Failure& failure, std::span<const PatchConfig> candidates,
                              const Workload& workload, DriverPool& pool,
                              const Treatment& treatment);

}  // namespace shadermend::replay
