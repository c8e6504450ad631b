// Direct3D's min, max and saturate drop a NaN, and shaders use them to clean their values. Those of
// GLSL may return either operand.
#include "pass/pass.hpp"

namespace shadermend::patches {
namespace {

void run(Pass& pass) {
  pass.edit([](Builder&, Instruction call) {
    const GLSLstd450 original = call.glsl();
    call.set_word(4, original == GLSLstd450FMin   ? GLSLstd450NMin
                     : original == GLSLstd450FMax ? GLSLstd450NMax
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
        "Black or white specks appear although the shader cleans its values with max(x, 0) or "
        "saturate(x), because the driver lets a NaN through those functions.",
    .cost =
        "It adds no instructions, but a GPU whose own min and max pass a NaN on needs a test at "
        "each call.",
    .declines =
        "Shaders translated from Direct3D 10, 11 and 12 already use the forms that drop a NaN, and "
        "those from Direct3D 9 do not. If a driver gets those forms wrong, use preserve-nan.",
    .triggers = {GLSLstd450FMin, GLSLstd450FMax, GLSLstd450FClamp},
    .run = run,
};

}  // namespace shadermend::patches
