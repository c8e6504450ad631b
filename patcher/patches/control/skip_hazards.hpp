// Branches a discarded fragment around what its discard may have guarded.
#pragma once

#include <vector>

#include "pass/pass.hpp"
#include "patches/control/discard_state.hpp"

namespace shadermend::patches {

// `resumed` are the labels of the blocks where it goes on. Throws Declined.
void skip_hazards(Pass& pass, const std::vector<Id>& resumed, DiscardState& state);

}  // namespace shadermend::patches
