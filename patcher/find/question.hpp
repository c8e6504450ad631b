// The user as the judge.
#pragma once

#include <optional>

#include "find/experiment.hpp"
#include "os/signals.hpp"

namespace shadermend::find {

// The user takes back the verdict of the run before this one.
struct Undo {};

// Reads a line of standard input, and returns nothing if the run is to be made again. Throws Undo,
// and Stopped if the user quits or the input ends.
std::optional<Verdict> ask(bool painting, bool can_undo, const Signals& signals);

}  // namespace shadermend::find
