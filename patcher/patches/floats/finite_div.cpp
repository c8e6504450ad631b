// 0 / 0 is NaN, and so is an infinite quotient once it is multiplied by 0. Direct3D 9 kept a
// reciprocal finite, and shaders still divide by lengths, weights and depths that can be 0.
#include "pass/pass.hpp"
#include "spirv/analysis/known_values.hpp"

namespace shadermend::patches {
namespace {

// The sign is the dividend's alone, since drivers need not keep that of a zero. 0 and NaN stay.
Value divided_by_zero(Builder& b, Value x) {
  const double largest = largest_float(x.type());
  if (is_never_zero(x) && is_never_negative(x)) return b.fit(largest, x.type());
  const Value unless_positive = b.select(b.compare(spv::OpFOrdLessThan, x, 0), -largest, x);
  return b.select(b.compare(spv::OpFOrdGreaterThan, x, 0), largest, unless_positive);
}

void run(Pass& pass) {
  pass.replace([&](Builder& b, Instruction division) -> Value {
    const Value divisor = division.arg(1);
    if (!division.type().is_float()) {
      pass.leave("a division is of cooperative matrices");
      return {};
    }
    if (is_never_zero(divisor)) return {};
    const Value by_zero = b.equal(divisor, 0);
    const Value limit = divided_by_zero(b, division.arg(0));
    return b.select(by_zero, limit, b.clone_op(division));
  });
}

}  // namespace

extern constexpr Patch finite_div{
    .name = "finite-div",
    .group = Group::Floats,
    .summary = "Makes 0 / 0 give 0, and x / 0 the largest finite float, with the sign of x.",
    .mends =
        "Black or white specks appear, often spread by bloom, because the shader divides by a "
        "length, a sum of weights or a luminance that is 0. With the patch, v / length(v) and v / "
        "sqrt(dot(v, v)) are 0 for a zero vector, and so is 0 * (1 / 0). It is not neutral, "
        "because a correct shader may rely on the infinity.",
    .cost = "Each division gains six instructions, and a reciprocal gains two.",
    .declines =
        "It leaves division by a constant other than 0, and cooperative matrices. A quotient that "
        "overflows is still infinite. For inversesqrt use safe-sqrt, and for integers safe-div.",
    .triggers = {spv::OpFDiv},
    .run = run,
};

}  // namespace shadermend::patches
