// Clip-space y points up in OpenGL and Direct3D, and down in Vulkan.
#include "patches/stages/final_position.hpp"

namespace shadermend::patches {
namespace {

Value flip(Builder& b, Value position) {
  return b.insert(position, 1, b.negate(b.extract(position, 1)));
}

void run(Pass& pass) {
  change_final_position(pass, {.apply = flip});
  if (pass.report.sites != 0) pass.remark("it also reverses the winding of every triangle");
}

}  // namespace

extern constexpr Patch flip_y{
    .name = "flip-y",
    .group = Group::Emulations,
    .summary = "Negates the y of every position, which also reverses the winding of triangles.",
    .mends =
        "The picture is upside down, because the shaders were written for OpenGL or Direct3D. "
        "Front and back faces swap with it, so a pipeline that culls must expect that.",
    .cost =
        "Each vertex gains one negation. A mesh shader that reads a position back also gets a "
        "private copy of its positions.",
    .declines =
        "It changes only the last stage before rasterization. It declines a shader whose position "
        "transform feedback captures, and a mesh shader that may read another invocation's "
        "position.",
    .stages = kPositionStages,
    .triggers = {spv::BuiltInPosition},
    .run = run,
};

}  // namespace shadermend::patches
