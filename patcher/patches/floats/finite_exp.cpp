// Direct3D's compiler writes tanh as (e^x - e^-x) / (e^x + e^-x), which divides infinity by
// infinity. The cap is on the argument, and low enough that the power's reciprocal is no denormal.
#include <numbers>

#include "pass/pass.hpp"
#include "spirv/analysis/known_values.hpp"

namespace shadermend::patches {
namespace {

double largest_argument(Instruction call) {
  const bool is_narrow = call.type().width() == 16 ||
                         call.module().decoration(call.id(), spv::DecorationRelaxedPrecision);
  const double exponent = is_narrow ? 13 : 125;
  return call.glsl() == GLSLstd450Exp2 ? exponent : exponent * std::numbers::ln2;
}

void run(Pass& pass) {
  pass.edit([](Builder& b, Instruction call) {
    if (!call.type().is_float()) return false;
    const Value x = call.arg(0);
    const double limit = largest_argument(call);
    if (constant_reals_are(x, [&](double number) { return number <= limit; })) return false;
    call.set_arg(0, b.select(b.compare(spv::OpFOrdGreaterThan, x, limit), limit, x));
    return true;
  });
}

}  // namespace

extern constexpr Patch finite_exp{
    .name = "finite-exp",
    .group = Group::Floats,
    .summary = "Caps exp and exp2 at 2^125, or at 2^13 for 16-bit and mediump floats.",
    .mends =
        "Very bright areas have black specks, because an exponential overflows, and infinity is "
        "then divided by infinity or multiplied by 0. That is what breaks the tanh of a large "
        "number in Direct3D 9, 10 and 11, where it is compiled to a quotient of exponentials.",
    .cost = "Each exponential gains two instructions.",
    .declines = "It leaves a constant argument that is below the cap.",
    .triggers = {GLSLstd450Exp, GLSLstd450Exp2},
    .run = run,
};

}  // namespace shadermend::patches
