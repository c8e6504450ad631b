// All that a patch's test needs. docs/contributing/testing.md is the manual.
#pragma once

// IWYU pragma: begin_exports
#include "support/device.hpp"
#include "support/patching.hpp"
#include "support/running.hpp"
#include "support/stack.hpp"
#include "support/text.hpp"
// IWYU pragma: end_exports
