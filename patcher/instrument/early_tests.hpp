// A fragment shader that stores to memory must run for hidden fragments too, unless it asks for
// early depth tests.
#pragma once

#include "spirv/ir/module.hpp"

namespace shadermend {

// Whether testing before this module's fragment shaders changes nothing, alpha to coverage aside.
bool can_test_early(Module& module);

void force_early_tests(Module& module);

}  // namespace shadermend
