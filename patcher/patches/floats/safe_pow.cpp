// pow is undefined for a negative base and for pow(0, 0). Drivers that compute exp2(y * log2(x))
// answer NaN or 0; others use the magnitude, and shaders come to rely on that.
#include "pass/pass.hpp"
#include "spirv/analysis/known_values.hpp"

namespace shadermend::patches {
namespace {

void run(Pass& pass) {
  pass.replace([](Builder& b, Instruction pow) -> Value {
    if (!pow.type().is_float()) return {};
    const Value x = pow.arg(0);
    const Value y = pow.arg(1);
    const bool needs_magnitude = !is_never_negative(x);
    const bool needs_one = !is_never_zero(y) && !is_never_zero(x);
    if (!needs_magnitude && !needs_one) return {};
    const Value base = needs_magnitude ? b.abs(x) : x;
    return b.clone_op(pow, {needs_one ? b.select(b.equal(y, 0), 1, base) : base, y});
  });
}

}  // namespace

extern constexpr Patch safe_pow{
    .name = "safe-pow",
    .group = Group::Floats,
    .neutral = true,
    .summary = "Makes pow take the magnitude of its base, and pow(x, 0) give 1.",
    .mends =
        "Highlights, rim lights and tone mapping have black spots, because pow of a negative "
        "number is NaN on this driver and was not on the author's.",
    .cost = "Each call gains three instructions, or one if the exponent is a constant.",
    .declines =
        "It leaves a call that is plainly safe, such as pow(2, y), pow(abs(x), 5) or pow(max(x, "
        "0), 5). Direct3D 10, 11 and 12 have no pow, and compute exp2(y * log2(x)): for their "
        "games, use safe-log.",
    .triggers = {GLSLstd450Pow},
    .run = run,
};

}  // namespace shadermend::patches
