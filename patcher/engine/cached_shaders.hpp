#pragma once

#include "engine/configuration.hpp"

namespace shadermend {

// The application has loaded a compiled shader without sending its code. So a rule or a replacement
// that no shader asked for may have been used all the same. Safe from any thread.
void note_cached_shader(const Configuration& configuration);

}  // namespace shadermend
