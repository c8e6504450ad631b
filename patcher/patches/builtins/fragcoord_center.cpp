// Under sample shading FragCoord is at the sample, and some drivers put it at the pixel's corner.
#include "pass/pass.hpp"
#include "spirv/edit/builtins.hpp"

namespace shadermend::patches {
namespace {

Value centered(Builder& b, const EntryPoint&, Value real) {
  const Value center = b.add(b.glsl(GLSLstd450Floor, {b.swizzle(real, {0, 1})}), 0.5);
  return b.construct(real.type(), {center, b.swizzle(real, {2, 3})});
}

void run(Pass& pass) {
  if (pass.pipeline(PipelinePart::CoarseShading).coarse_shading) {
    Pass::decline("the pipeline uses coarse shading, where a fragment's centre is not a pixel's");
  }
  pass.count(change_input(pass.module(), {Stage::Fragment}, spv::BuiltInFragCoord, centered));
}

}  // namespace

extern constexpr Patch fragcoord_center{
    .name = "fragcoord-center",
    .group = Group::Emulations,
    .summary = "Snaps FragCoord to the centre of its pixel: xy = floor(xy) + 0.5.",
    .mends =
        "Blur, seams or a shifted picture in full-screen passes, because FragCoord is at a sample "
        "or a corner and the shader expects the centre.",
    .cost = "A floor and an addition at the start of a shader that reads FragCoord.",
    .declines = "It declines in a pipeline that can use a coarse shading rate.",
    .stages = {Stage::Fragment},
    .triggers = {spv::BuiltInFragCoord},
    .run = run,
};

}  // namespace shadermend::patches
