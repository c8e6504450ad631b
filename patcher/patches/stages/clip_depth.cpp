// OpenGL clips z to [-w, w] and Vulkan to [0, w].
#include "patches/stages/final_position.hpp"

namespace shadermend::patches {
namespace {

void run(Pass& pass) {
  if (pass.pipeline(PipelinePart::DepthRange).negative_one_to_one) {
    pass.remark("the pipeline sets negativeOneToOne, so its depth range is already OpenGL's");
    return;
  }
  const bool to_gl = pass.options().text("to") == "gl";
  const auto convert = [&](Builder& b, Value position) {
    const Value z = b.extract(position, 2);
    const Value w = b.extract(position, 3);
    return b.insert(position, 2, to_gl ? b.sub(b.add(z, z), w) : b.mul(b.add(z, w), 0.5));
  };
  change_final_position(pass, {.apply = convert, .z_depends_on_w = true});
}

}  // namespace

extern constexpr Patch clip_depth{
    .name = "clip-depth",
    .group = Group::Emulations,
    .summary = "Moves clip-space depth from OpenGL's range to Vulkan's: z = (z + w) / 2.",
    .mends =
        "The nearer part of the scene is cut away, because the shaders or their projection "
        "matrices were written for OpenGL.",
    .cost =
        "Each vertex gains two float instructions. A mesh shader that stores a position in "
        "pieces, or reads it back, also gets a private copy of its positions.",
    .declines =
        "It changes only the last stage before rasterization, and not where the pipeline sets "
        "negativeOneToOne. It declines a shader whose position transform feedback captures, and a "
        "mesh shader that "
        "picks a position's component at run time or may read another invocation's position.",
    .options = {{.name = "to",
                 .type = OptionType::Keyword,
                 .summary = "The range to arrive at; gl is the inverse, z = 2z - w.",
                 .fallback = "vulkan",
                 .keywords = "vulkan|gl"}},
    .stages = kPositionStages,
    .triggers = {spv::BuiltInPosition},
    .run = run,
};

}  // namespace shadermend::patches
