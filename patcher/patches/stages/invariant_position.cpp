// Without Invariant, a driver may compile the same expression differently in two shaders, so a
// depth pre-pass and the pass after it disagree in the last bit.
#include "pass/pass.hpp"
#include "spirv/edit/variable_uses.hpp"

namespace shadermend::patches {
namespace {

void run(Pass& pass) {
  Module& module = pass.module();
  for (const spv::BuiltIn builtin :
       {spv::BuiltInPosition, spv::BuiltInClipDistance, spv::BuiltInCullDistance,
        spv::BuiltInTessLevelOuter, spv::BuiltInTessLevelInner}) {
    for (const BuiltinPlace& place : find_builtins(module, spv::StorageClassOutput, builtin)) {
      if (module.decoration(place.variable.id(), spv::DecorationInvariant)) continue;
      const Id target =
          place.member == Module::kNoMember ? place.variable.id() : block_type(place.variable).id();
      if (module.decorate(target, spv::DecorationInvariant, {}, place.member)) pass.count();
    }
  }
}

}  // namespace

extern constexpr Patch invariant_position{
    .name = "invariant-position",
    .group = Group::Stages,
    .neutral = true,
    .summary = "Marks positions, clip and cull distances and tessellation levels Invariant.",
    .mends =
        "Parts of surfaces flicker or vanish, because two passes compute the same position and "
        "the driver optimises each in its own way.",
    .cost = "It adds no instructions, but the driver gives up some optimisation of those values.",
    .stages = kPositionStages | Stages{Stage::TessControl},
    .triggers = {spv::BuiltInPosition, spv::BuiltInClipDistance, spv::BuiltInCullDistance,
                 spv::BuiltInTessLevelOuter, spv::BuiltInTessLevelInner},
    .run = run,
};

}  // namespace shadermend::patches
