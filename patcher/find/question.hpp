// The user as the judge.
#pragma once

#include <optional>

#include "find/experiment.hpp"
#include "os/signals.hpp"

namespace shadermend::find {

// Both read a line of standard input, and return nothing if the run is to be made again. They throw
// Stopped if the user quits or the input ends.
std::optional<Verdict> ask_whether_it_worked(const Signals& signals);
std::optional<Verdict> ask_whether_it_was_painted(const Signals& signals);

}  // namespace shadermend::find
