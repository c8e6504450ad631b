// Direct3D has no pow: its compiler writes exp2(y * log2(x)). Direct3D 9 took the logarithm of the
// magnitude and kept that of 0 finite, so that pow(0, 0) came out as 1.
#include "pass/pass.hpp"
#include "spirv/analysis/known_values.hpp"

namespace shadermend::patches {
namespace {

void run(Pass& pass) {
  pass.replace([](Builder& b, Instruction log) -> Value {
    const Value x = log.arg(0);
    if (!x.type().is_float()) return {};
    if (is_never_negative(x) && is_never_zero(x)) return {};
    const Value of_magnitude = b.clone_op(log, {is_never_negative(x) ? x : b.abs(x)});
    return b.select(b.equal(x, 0), -largest_float(x.type()), of_magnitude);
  });
}

}  // namespace

extern constexpr Patch safe_log{
    .name = "safe-log",
    .group = Group::Floats,
    .summary = "Makes log and log2 take the magnitude, and give the lowest finite float for 0.",
    .mends =
        "Highlights, rim lights and tone mapping have black spots, above all in Direct3D 10, 11 "
        "and 12 games. Their pow(x, y) is compiled to exp2(y * log2(x)), which is NaN for a "
        "negative x. With the patch, that form takes the magnitude of x, and is 1 where x and y "
        "are both 0. It is not neutral, because a correct shader may rely on the NaN or the "
        "infinity.",
    .cost = "Each logarithm gains three instructions.",
    .declines = "It leaves the logarithm of a positive constant.",
    .triggers = {GLSLstd450Log, GLSLstd450Log2},
    .run = run,
};

}  // namespace shadermend::patches
