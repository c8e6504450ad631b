// What `replay` prints.
#pragma once

#include "replay/mends.hpp"

namespace shadermend::replay {

// "llvmpipe (LLVM 15.0.6, 256 bits), mesa-llvmpipe 22.3.6". It is printable.
std::string driver_text(const Target::Device& device);

// A few lines that name the shaders and say what happened.
std::string failure_text(const Failure& failure, const Workload& workload, Features features);
// The skips and the counts.
std::string summary_text(const Summary& summary, const Workload& workload);
// `mends` has one for each failure, or none if there was no search.
std::string summary_json(const Summary& summary, const Workload& workload, const DriverInfo& driver,
                         const std::vector<std::optional<Mend>>& mends);

}  // namespace shadermend::replay
