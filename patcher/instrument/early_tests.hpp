// A fragment shader that stores to memory must run for hidden fragments too, unless it asks for
// early depth tests.
#pragma once

#include "spirv/ir/module.hpp"

namespace shadermend {

// Whether a fragment shader of this module, alpha to coverage aside, can give another result when
// the depth and stencil tests come before it.
bool order_of_tests_matters(Module& module);
// Whether the tests are late, and could just as well be early.
bool can_test_early(Module& module);

void force_early_tests(Module& module);

}  // namespace shadermend
