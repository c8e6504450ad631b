// Starts a program with the layer's settings in its environment.
#pragma once

#include "engine/engine.hpp"
#include "os/files.hpp"
#include "os/process.hpp"

namespace shadermend {

inline constexpr const char* kOwnLayerName = "VK_LAYER_SHADERMEND_patch";

// Those for the settings that are not empty. Paths become absolute, since launchers change folder.
// The lists of patches must have been checked.
Variables settings_variables(const Settings& settings);

}  // namespace shadermend
