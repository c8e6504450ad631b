// Steam's container, which Proton also uses under other launchers, shares only some folders.
#pragma once

#include "os/process.hpp"

namespace shadermend {

// Asks it to share all that the layer will read or write under `variables` and this process's own.
// Creates the folders of the dump and the log, since it shares only what is there.
void add_container_mounts(Variables& variables);

}  // namespace shadermend
