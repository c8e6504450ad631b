// Unless it is told not to, a driver may launch subgroups with some of their lanes inactive.
#include "pass/pass.hpp"

namespace shadermend::patches {
namespace {

void run(Pass& pass) { pass.request({HostAction::FullSubgroups}); }

}  // namespace

extern constexpr Patch full_subgroups{
    .name = "full-subgroups",
    .group = Group::Commands,
    .summary = "Requires full subgroups, where the workgroup's width allows.",
    .mends =
        "Lighting or culling is wrong in tiles, or the game hangs, because a shader assumes that "
        "every lane of a subgroup is active.",
    .cost = "It adds no instructions.",
    .declines =
        "It declines outside the layer, without computeFullSubgroups, and where the workgroup's "
        "width is computed or is not a multiple of the subgroup size. With `subgroup-size`, that "
        "is the size which it requires.",
    .stages = kWorkgroupStages,
    .wants = {Feature::FullSubgroups},
    .run = run,
};

}  // namespace shadermend::patches
