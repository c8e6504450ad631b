// Direct3D's min, max and saturate drop a NaN, and shaders use them to clean their values. Those of
// GLSL may return either operand.
#include "pass/pass.hpp"

namespace shadermend::patches {
namespace {

void run(Pass& pass) {
  pass.edit([](Builder&, Instruction call) {
    const GLSLstd450 form = call.glsl();
    call.set_word(4, form == GLSLstd450FMin   ? GLSLstd450NMin
                     : form == GLSLstd450FMax ? GLSLstd450NMax
                                              : GLSLstd450NClamp);
    return true;
  });
}

}  // namespace

extern constexpr Patch nan_minmax{
    .name = "nan-minmax",
    .group = Group::Floats,
    .neutral = true,
    .summary = "Makes min, max and clamp return the operand that is not NaN.",
    .mends =
        "Black or white specks in a shader that cleans its values with max(x, 0) or saturate(x), "
        "because the driver lets a NaN through them.",
    .cost = "No instructions, but a driver whose own min and max pass NaN on adds a test to each.",
    .triggers = {GLSLstd450FMin, GLSLstd450FMax, GLSLstd450FClamp},
    .run = run,
};

}  // namespace shadermend::patches
