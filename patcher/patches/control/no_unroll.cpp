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
        "A pipeline crashes, stalls for a long time or gives wrong results, because the driver's "
        "compiler unrolls its loops badly. The patch is not neutral, because lavapipe 22.3 "
        "miscompiles some loops that it does not unroll.",
    .cost = "It adds no instructions, but short loops run slower if the driver takes the hint.",
    .triggers = {spv::OpLoopMerge},
    .run = run,
};

}  // namespace shadermend::patches
