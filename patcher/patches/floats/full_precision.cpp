// Desktop drivers long ignored mediump, so a shader can be marked with it and yet need 32 bits.
#include "pass/pass.hpp"

namespace shadermend::patches {
namespace {

void run(Pass& pass) {
  for (const Instruction decoration : pass.module().section(Section::Decorations)) {
    const bool on_member = decoration.op() == spv::OpMemberDecorate;
    if (!on_member && decoration.op() != spv::OpDecorate) continue;
    if (decoration.word(on_member ? 3 : 2) != spv::DecorationRelaxedPrecision) continue;
    decoration.remove();
    pass.count();
  }
}

}  // namespace

extern constexpr Patch full_precision{
    .name = "full-precision",
    .group = Group::Floats,
    .neutral = true,
    .summary = "Drops RelaxedPrecision, so that mediump and min16float run at 32 bits.",
    .mends =
        "Gradients band, textures look blocky, vertices jitter or bright pixels overflow to "
        "black, because this driver really computes at 16 bits where the author's driver did not.",
    .cost = "It adds no instructions, but a GPU with fast 16-bit arithmetic loses that speed.",
    .declines =
        "It leaves types that are declared 16 bits wide. dxil-spirv can be set to declare "
        "min16float that way, while DXVK 2.6 runs it at 32 bits already.",
    .triggers = {spv::DecorationRelaxedPrecision},
    .eliminates = true,
    .run = run,
};

}  // namespace shadermend::patches
