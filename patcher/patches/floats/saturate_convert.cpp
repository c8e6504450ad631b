// Converting a float that the integer cannot hold is undefined. Direct3D and most GPUs saturate;
// x86 answers INT_MIN.
#include <cmath>

#include "patches/pass.hpp"
#include "spirv/known_values.hpp"

namespace shadermend::patches {
namespace {

Value saturating(Builder& b, Instruction convert) {
  const Type type = convert.type();
  if (!type.is_integer()) return {};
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
  x = b.select(b.is_nan(x), 0, x);

  // The integer's maximum may round up to `end`, which is out of range. Then the float below `end`
  // serves the conversion, and the maximum is put in afterwards.
  const int digits = x.type().width() == 64 ? 53 : 24;
  const bool holds_maximum = bits <= digits;
  const double highest = end - (holds_maximum ? 1 : std::ldexp(1, bits - digits));
  const Value converted = b.again(convert, {b.glsl(GLSLstd450FClamp, {x, lowest, highest})});
  if (holds_maximum) return converted;
  return b.select(b.compare(spv::OpFOrdGreaterThanEqual, x, end), ~std::uint64_t{0} >> (64 - bits),
                  converted);
}

void run(Pass& pass) { pass.replace(saturating); }

}  // namespace

extern constexpr Patch saturate_convert{
    .name = "saturate-convert",
    .group = Group::Floats,
    .neutral = true,
    .summary = "Converts NaN to the integer 0, and a float out of range to the type's limit.",
    .mends =
        "Wrong tiles, lights or table entries, and loops that never end, because a huge, negative "
        "or NaN float became an arbitrary integer.",
    .cost = "About seven instructions a conversion.",
    .declines = "It leaves constants that are in range, and cooperative matrices.",
    .symptoms = {Symptom::Garbage, Symptom::Hang},
    .triggers = {spv::OpConvertFToS, spv::OpConvertFToU},
    .run = run,
};

}  // namespace shadermend::patches
