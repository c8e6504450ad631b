// An invocation that spins until another writes would wait for ever, if a barrier held up the
// other.
#pragma once

#include "patches/memory/access_graph.hpp"
#include "spirv/analysis/uniformity.hpp"

namespace shadermend::patches {

// For each node of `graph`, whether a new barrier before it could do that. It errs only towards
// yes. `uniformity` is the workgroup's, and `fences_count` is what the graph was made with.
ByNode<bool> holds_up_a_loop(const ControlFlow& flow, const Uniformity& uniformity,
                             const AccessGraph& graph, bool fences_count);

}  // namespace shadermend::patches
