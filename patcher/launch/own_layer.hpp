// The layer that lies beside this program, in a build folder or any prefix.
#pragma once

#include "launch/launch.hpp"

namespace shadermend {

// The variables that make the loader find and enable it. Throws FileError if it is not there.
Variables layer_variables();
// The library of the 32-bit layer beside this program; empty if it is not there.
Path layer_32_library();

}  // namespace shadermend
