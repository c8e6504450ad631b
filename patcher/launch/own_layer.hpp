// The layer that lies beside this program, in a build folder or any prefix.
#pragma once

#include "launch/launch.hpp"

namespace shadermend {

// The variables that make the loader find and enable it. Throws FileError if it is not there.
Variables layer_variables();
// The library of the 32-bit layer beside this program; empty if it is not there.
Path layer_32_library();
// Warns if `program` is 32-bit and that layer is missing: the loader would not say a word.
void warn_if_out_of_reach(const std::string& program);

}  // namespace shadermend
