// The changes to the device that often mend a game. The search tries them when no patch helps.
#pragma once

#include <vector>

#include "rules/device_actions.hpp"

namespace shadermend::find {

// The likeliest first.
const std::vector<DeviceActions>& device_candidates();

}  // namespace shadermend::find
