// Long multiplication in half-width digits. No partial sum overflows, so no wider type is needed.
#include "pass/pass.hpp"

namespace shadermend::patches {
namespace {

Value unsigned_high(Builder& b, Value x, Value y) {
  const Word half = x.type().width() / 2;
  const Value half_width = b.fit(half, x.type());
  const Value mask = b.fit((std::uint64_t{1} << half) - 1, x.type());
  const auto low = [&](Value whole) { return b.logical_and(whole, mask); };
  const auto high = [&](Value whole) { return b.shift_right(whole, half_width); };
  const auto product_plus = [&](Value p, Value q, Value carry) {
    return b.add(b.mul(p, q), carry);
  };

  const Value x0 = low(x);
  const Value x1 = high(x);
  const Value y0 = low(y);
  const Value y1 = high(y);
  const Value first = product_plus(x1, y0, high(b.mul(x0, y0)));
  const Value second = product_plus(x0, y1, low(first));
  const Value top = product_plus(x1, y1, high(first));
  return b.add(top, high(second));
}

// A negative factor, read as unsigned, is too large by 2^width. Unlike a product of magnitudes,
// this correction is right for the most negative number.
Value excess(Builder& b, Value factor, Value other) {
  return b.logical_and(b.binary(spv::OpShiftRightArithmetic, factor, factor.type().width() - 1),
                       other);
}

void run(Pass& pass) {
  pass.replace([](Builder& b, Instruction multiply) -> Value {
    const Value x = multiply.arg(0);
    const Value y = multiply.arg(1);
    if (!x.type().is_integer()) return {};
    Value high = unsigned_high(b, x, y);
    if (multiply.op() == spv::OpSMulExtended) {
      high = b.sub(high, excess(b, x, y));
      high = b.sub(high, excess(b, y, x));
    }
    return b.construct(multiply.type(), {b.mul(x, y), high});
  });
}

}  // namespace

extern constexpr Patch mul_extended{
    .name = "mul-extended",
    .group = Group::Emulations,
    .neutral = true,
    .summary = "Computes umulExtended and imulExtended from half-width products.",
    .mends =
        "Noise turns into patterns, hashes are wrong, or a pipeline fails to compile, because the "
        "driver lacks the high word of a multiply or gets it wrong.",
    .cost = "An unsigned multiply takes 18 integer instructions, and a signed one takes 24.",
    .triggers = {spv::OpUMulExtended, spv::OpSMulExtended},
    .eliminates = true,
    .run = run,
};

}  // namespace shadermend::patches
