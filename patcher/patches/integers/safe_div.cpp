// Dividing by zero, or the most negative number by -1, is undefined behaviour, so the divisor is
// mended and not the result. Vulkan also leaves the remainder of a negative operand undefined.
#include <bit>

#include "pass/pass.hpp"
#include "spirv/analysis/known_values.hpp"

namespace shadermend::patches {
namespace {

std::uint64_t sign_bit(Value x) { return std::uint64_t{1} << (x.type().width() - 1); }

bool is_never(Value x, std::uint64_t unwanted) {
  return constant_bits_are(x, [&](std::uint64_t bits) { return bits != unwanted; });
}

bool is_power_of_two(Value x) {
  return constant_bits_are(
      x, [&](std::uint64_t bits) { return std::has_single_bit(bits) && bits != sign_bit(x); });
}

Value unsigned_division(Builder& b, Instruction division, bool all_ones) {
  const Value y = division.arg(1);
  if (is_never_zero(y)) return {};
  const Value by_zero = b.equal(y, 0);
  const Value result = b.clone_op(division, {division.arg(0), b.select(by_zero, 1, y)});
  return all_ones ? b.select(by_zero, -1, result) : result;
}

// 1 gives the wanted quotient and remainder in both of the undefined cases.
Value signed_divisor(Builder& b, Value x, Value y) {
  Value undefined = is_never_zero(y) ? Value() : b.equal(y, 0);
  if (!is_never(x, sign_bit(x)) && !is_never(y, 2 * sign_bit(y) - 1)) {
    const Value by_minus_one = b.equal(y, -1);
    const Value overflows = b.logical_and(by_minus_one, b.equal(x, sign_bit(x)));
    undefined = undefined ? b.logical_or(undefined, overflows) : overflows;
  }
  return undefined ? b.select(undefined, 1, y) : y;
}

Value signed_division(Builder& b, Instruction division) {
  const Type type = division.type();
  const Value x = division.arg(0);
  const Value y = signed_divisor(b, x, division.arg(1));
  if (division.op() == spv::OpSDiv) {
    return y == division.arg(1) ? Value() : b.clone_op(division, {x, y});
  }
  if (division.op() == spv::OpSMod && is_power_of_two(y)) {
    return b.op(spv::OpBitwiseAnd, type, {x, b.sub(y, 1)});
  }

  const Value multiple = b.mul(b.op(spv::OpSDiv, type, {x, y}), y);
  const Value remainder = b.op(spv::OpISub, type, {x, multiple});
  if (division.op() == spv::OpSRem) return remainder;

  // OpSMod takes the divisor's sign.
  Value wrong_sign;
  if (constant_bits_are(y, [&](std::uint64_t bits) { return bits < sign_bit(y); })) {
    wrong_sign = b.compare(spv::OpSLessThan, remainder, 0);
  } else {
    const Value differ = b.compare(spv::OpSLessThan, b.binary(spv::OpBitwiseXor, remainder, y), 0);
    wrong_sign = b.logical_and(differ, b.not_equal(remainder, 0));
  }
  return b.select(wrong_sign, b.add(remainder, y), remainder);
}

void run(Pass& pass) {
  const bool all_ones = pass.options().text("zero") == "d3d";
  pass.replace([&](Builder& b, Instruction division) -> Value {
    if (!division.type().is_integer()) {
      pass.leave("a division is of cooperative matrices");
      return {};
    }
    const bool is_unsigned = division.op() == spv::OpUDiv || division.op() == spv::OpUMod;
    return is_unsigned ? unsigned_division(b, division, all_ones) : signed_division(b, division);
  });
}

}  // namespace

extern constexpr Patch safe_div{
    .name = "safe-div",
    .group = Group::Integers,
    .neutral = true,
    .summary = "Gives every integer division and remainder a defined result.",
    .mends =
        "Tiles or indices are wrong, or the game hangs or crashes, because the shader divides by "
        "zero or takes the remainder of a negative number. With the patch, x / 0 is x, x % 0 is "
        "0, INT_MIN / -1 is INT_MIN, and remainders of negative operands are exact.",
    .cost =
        "It adds two instructions to an unsigned division, six to a signed one, and up to 14 to a "
        "signed remainder.",
    .declines =
        "It leaves division by a safe constant, cooperative matrices, and expressions of "
        "specialization constants. For floats, use finite-div. Direct3D 12 games expect zero=d3d; "
        "in shaders from Direct3D 10 and 11 the translator already selects that result.",
    .options = {{.name = "zero",
                 .type = OptionType::Keyword,
                 .summary = "With d3d, unsigned x / 0 and x % 0 are all ones, as in Direct3D.",
                 .fallback = "wgsl",
                 .keywords = "wgsl|d3d"}},
    .triggers = {spv::OpUDiv, spv::OpUMod, spv::OpSDiv, spv::OpSRem, spv::OpSMod},
    .run = run,
};

}  // namespace shadermend::patches
