#pragma once

#include "pass/outcome.hpp"

namespace shadermend {

enum class SimulatedFault : std::uint8_t { None, Crash, Hang };

// The defect crash-on changes no code. Whoever hands the code to a driver acts on this.
SimulatedFault simulated_fault(const Patched& patched);
// Aborts, never returns, or does nothing.
void suffer(SimulatedFault fault) noexcept;

}  // namespace shadermend
