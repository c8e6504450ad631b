// Makes a shader report its own faults.
#pragma once

#include <vector>

#include "pass/context.hpp"

namespace shadermend {

// Lavapipe itself ends a shader's loops after 65,535 iterations in all.
inline constexpr Word kDefaultLoopLimit = 65000;

inline constexpr Features kInstrumentationFeatures{Feature::BufferDeviceAddress,
                                                   Feature::VertexStores, Feature::FragmentStores};

struct Instrumentation {
  std::uint64_t table_address = 0;  // Of a FaultTable.
  Word loop_limit = kDefaultLoopLimit;
  bool robust_access = false;  // The device has robustBufferAccess.
};

struct Instrumented {
  std::vector<Word> words;  // Empty if nothing in the shader can go wrong.
  PipelineParts depends_on;
};

// `words` may be patched already; `hash` names the application's module in the reports. The context
// must have an instrumentation. Throws Malformed and Declined.
Instrumented instrument(Words words, std::uint64_t hash, const Context& context);

}  // namespace shadermend
