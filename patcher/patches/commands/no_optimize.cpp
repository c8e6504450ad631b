// Many faults of a driver's compiler are in its optimiser.
#include "pass/pass.hpp"

namespace shadermend::patches {
namespace {

void run(Pass& pass) { pass.request({HostAction::NoOptimization}); }

}  // namespace

extern constexpr Patch no_optimize{
    .name = "no-optimize",
    .group = Group::Commands,
    .summary = "Asks the driver not to optimise any pipeline that has the shader.",
    .mends =
        "The driver crashes, takes minutes or computes wrong values, because of a fault in its "
        "optimiser.",
    .cost =
        "It adds no instructions, but all of the pipeline's shaders may run slower. A driver may "
        "ignore the request.",
    .declines = "It declines outside the layer, and for shader objects, which have no such flag.",
    .run = run,
};

}  // namespace shadermend::patches
