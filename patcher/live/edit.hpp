// Editing a shader of a running application.
#pragma once

#include "live/client.hpp"

namespace shadermend::live {

// Decompiles the shader into `file`, unless that holds earlier edits, opens the user's editor, and
// applies each save until the user is done. Returns whether the last save is in force.
bool edit_shader(Client client, std::uint64_t hash, const Path& file, const Signals& signals);

}  // namespace shadermend::live
