// Variables that the layer and the program must read alike.
#pragma once

#include <string>

namespace shadermend {

// Empty if it is not set.
std::string variable(const std::string& name);

// SHADERMEND_DISABLE has a value that turns the layer off.
bool layer_is_disabled();

}  // namespace shadermend
