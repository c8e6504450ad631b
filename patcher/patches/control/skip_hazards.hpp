// Branches a discarded fragment around what its discard may have guarded.
#pragma once

#include "pass/pass.hpp"
#include "patches/control/discard_state.hpp"
#include "patches/control/helper_paths.hpp"

namespace shadermend::patches {

// It also makes the fragment return at the stops of `paths`. Throws Declined.
void skip_hazards(Pass& pass, const ControlFlow& flow, const HelperPaths& paths,
                  DiscardState& state);

}  // namespace shadermend::patches
