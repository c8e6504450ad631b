// Takes one shader's work out of the picture.
#include "spirv/edit/hide.hpp"

#include "pass/pass.hpp"

namespace shadermend::patches {
namespace {

void run(Pass& pass) {
  Module& module = pass.module();
  for (const EntryPoint& entry : entry_points(module, {Stage::Fragment})) drop_early_tests(entry);
  const Hidden hidden = hide_always(module);
  pass.count(hidden.entry_points);
  if (!hidden.left.empty()) return pass.leave(hidden.left);
  const Stages stages = module.summary().stages;
  if (!stages.has_any({Stage::Vertex, Stage::TessEvaluation})) return;
  const std::optional<Stage> last = pass.pipeline(PipelinePart::LastStage).last_stage;
  if (last && !stages.has(*last)) {
    pass.remark("a later stage has the last word on positions; hide that one if anything shows");
  }
}

}  // namespace

extern constexpr Patch hide{
    .name = "hide",
    .group = Group::Finding,
    .summary = "Makes a shader draw nothing.",
    .mends =
        "It mends nothing. With a rule that picks shaders by hash, it removes fog, blur or a HUD. "
        "A fragment shader then writes no colour, depth, stencil or memory. An earlier stage "
        "places its primitives out of view, or makes none. A compute or ray generation shader "
        "returns at once, so whatever it wrote keeps its old contents.",
    .cost = "A hidden shader costs less than before.",
    .declines =
        "It declines a shader that has no position to move, or whose position transform feedback "
        "captures. It also declines the ray tracing stages other than ray generation, and "
        "VK_NV_mesh_shader's task shaders.",
    .run = run,
};

}  // namespace shadermend::patches
