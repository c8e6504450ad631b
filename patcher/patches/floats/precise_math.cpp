// A driver may fuse and reorder float arithmetic, and may do so differently in two shaders that
// compute the same thing.
#include "pass/pass.hpp"
#include "spirv/ir/float_mode.hpp"

namespace shadermend::patches {
namespace {

void run(Pass& pass) {
  if (pass.options().text("fma") == "split") {
    pass.replace({GLSLstd450Fma}, [](Builder& b, Instruction fma) -> Value {
      if (!fma.type().is_float()) return {};
      return b.add(b.mul(fma.arg(0), fma.arg(1)), fma.arg(2));
    });
  }
  for (const Instruction arithmetic : pass.module().find(kFloatArithmetic)) {
    if (make_precise(arithmetic)) pass.count();
  }
}

}  // namespace

extern constexpr Patch precise_math{
    .name = "precise-math",
    .group = Group::Floats,
    .neutral = true,
    .summary = "Forbids the driver to fuse or reorder float arithmetic.",
    .mends =
        "Passes z-fight, cracks open between triangles or shadows flicker, because the driver "
        "rounds the same expression differently in two shaders.",
    .cost =
        "It adds no instructions, but a multiply and an add no longer run as one, so arithmetic "
        "can take up to twice as long.",
    .declines =
        "It cannot control the arithmetic inside the driver's built-in functions, such as mix and "
        "normalize.",
    .options = {{.name = "fma",
                 .type = OptionType::Keyword,
                 .summary = "With split, the shader's own fma becomes a multiply and an add.",
                 .fallback = "keep",
                 .keywords = "keep|split"}},
    .triggers = kFloatArithmetic,
    .run = run,
};

}  // namespace shadermend::patches
