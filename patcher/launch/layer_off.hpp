// Why the layer would stay out of an application. The loader itself does not say a word.
#pragma once

#include <string>
#include <vector>

#include "launch/loader_view.hpp"

namespace shadermend {

// Warns of all that keeps the layer out of `command` when it starts with `variables`.
void warn_if_layer_stays_off(const std::vector<std::string>& command, const Variables& variables);

// What keeps it off however it is enabled. `launched` is the loader's view under `run`.
std::vector<std::string> why_layer_is_off(const LoaderView& launched, const Path& program = {});
// What keeps it off in this environment, though `run` would get it on. `plain` is the loader's view
// with SHADERMEND=1.
std::vector<std::string> why_layer_needs_run(const LoaderView& plain, const LoaderView& launched);
// The loader's settings files that are in force, with the programs that they keep the layer out of.
std::vector<std::string> describe_loader_settings(const LoaderView& view);

}  // namespace shadermend
