// Unrolling is where some shader compilers run out of time or registers, or go wrong.
#include "pass/pass.hpp"
#include "spirv/edit/loops.hpp"

namespace shadermend::patches {
namespace {

// SPIR-V forbids these beside DontUnroll.
constexpr Word kConflicts = Word{spv::LoopControlUnrollMask} | spv::LoopControlPeelCountMask |
                            spv::LoopControlPartialCountMask;

void run(Pass& pass) {
  for (const Instruction merge : pass.module().find({spv::OpLoopMerge})) {
    if ((merge.word(3) & spv::LoopControlDontUnrollMask) != 0) continue;
    change_loop_control(merge, kConflicts, spv::LoopControlDontUnrollMask);
    pass.count();
  }
}

}  // namespace

extern constexpr Patch no_unroll{
    .name = "no-unroll",
    .group = Group::Control,
    .summary = "Marks every loop DontUnroll, and clears the hints that ask for unrolling.",
    .mends =
        "A crash, a long stall or wrong results from a pipeline whose loops the driver's compiler "
        "unrolls badly.",
    .cost =
        "No instructions, but short loops run slower if the driver takes the hint. "
        "It is not neutral: lavapipe 22.3 miscompiles some loops that it does not unroll.",
    .triggers = {spv::OpLoopMerge},
    .run = run,
};

}  // namespace shadermend::patches
