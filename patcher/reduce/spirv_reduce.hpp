// Runs SPIRV-Tools' program spirv-reduce, and answers its questions in this process.
#pragma once

#include <optional>

#include "base/callback.hpp"
#include "os/signals.hpp"
#include "spirv/binary/words.hpp"

namespace shadermend::reduce {

// Throws std::runtime_error, which says how to install it, if the program is missing.
void require_spirv_reduce();

// spirv-reduce goes on from each candidate that is accepted. Returns what went wrong if it did not
// come to its end. Throws Stopped.
std::optional<std::string> run_spirv_reduce(Words module, Callback<bool(Words candidate)> accept,
                                            const Signals& signals);

}  // namespace shadermend::reduce
