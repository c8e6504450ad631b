#pragma once

#include "layer/support/ways.hpp"

namespace shadermend::layer_test {

// Runs the reporting shaders this way, on a new device of the stack's driver, with the validation
// layer enabled. Any message from that fails the test; a driver without the route skips it.
Report execute(const Way& way);

}  // namespace shadermend::layer_test
