// Converting a float that the integer cannot hold is undefined. Direct3D and most GPUs saturate;
// x86 answers INT_MIN.
#include <cmath>

#include "pass/pass.hpp"
#include "spirv/analysis/known_values.hpp"

namespace shadermend::patches {
namespace {

Value saturating(Builder& b, Instruction convert) {
  const Type type = convert.type();
  const bool is_signed = convert.op() == spv::OpConvertFToS;
  const int bits = static_cast<int>(type.width()) - (is_signed ? 1 : 0);
  const double end = std::ldexp(1, bits);
  const double lowest = is_signed ? -end : 0;
  Value x = convert.arg(0);
  if (constant_reals_are(x, [&](double number) { return number >= lowest && number < end; })) {
    return {};
  }

  // A narrow float cannot hold the limits.
  if (x.type().width() < 32) {
    x = b.op(spv::OpFConvert, b.module().float_type(type.components()), {x});
  }

  // The tests run side by side, where clamping would make the conversion wait for each in turn.
  const Value is_nan = b.is_nan(x);
  const Value is_over = b.compare(spv::OpFOrdGreaterThanEqual, x, end);
  const Value is_under = b.compare(spv::OpFOrdLessThan, x, lowest);
  const Value is_outside = b.logical_or(b.logical_or(is_over, is_under), is_nan);
  Value result = b.clone_op(convert, {b.select(is_outside, 0, x)});
  const std::uint64_t maximum = ~std::uint64_t{0} >> (64 - bits);
  if (is_signed) result = b.select(is_under, ~maximum, result);
  result = b.select(is_over, maximum, result);
  // Last, since a driver that assumes no NaN may let one pass a comparison.
  return b.select(is_nan, 0, result);
}

void run(Pass& pass) {
  pass.replace([&](Builder& b, Instruction convert) {
    if (convert.type().is_integer()) return saturating(b, convert);
    pass.leave("a conversion is of a cooperative matrix");
    return Value();
  });
}

}  // namespace

extern constexpr Patch saturate_convert{
    .name = "saturate-convert",
    .group = Group::Floats,
    .neutral = true,
    .summary = "Converts NaN to the integer 0, and a float out of range to the type's limit.",
    .mends =
        "The wrong tile, light or table entry is used, or a loop never ends, because a huge, "
        "negative or NaN float became an arbitrary integer.",
    .cost = "Each conversion gains about ten instructions.",
    .declines = "It leaves constants that are in range, and cooperative matrices.",
    .triggers = {spv::OpConvertFToS, spv::OpConvertFToU},
    .run = run,
};

}  // namespace shadermend::patches
