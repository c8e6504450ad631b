// The variables of a run, under which only the search decides what the layer does.
#pragma once

#include "find/workspace.hpp"
#include "launch/launch.hpp"

namespace shadermend::find {

enum class Recording : std::uint8_t { Nothing, Shaders, ShadersAndFaults };

// `kept` has the defects and rules that every run gets. An empty value unsets its variable.
Variables run_variables(const Workspace& workspace, const Settings& kept, Recording recording);

// Warns of each of the user's variables that would have changed shaders or stopped the layer.
void warn_of_ignored_variables();

}  // namespace shadermend::find
