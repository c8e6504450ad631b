#include "patches/floats/angle_reduction.hpp"

#include <array>
#include <numbers>

namespace shadermend::patches {
namespace {

// The binary digits of 2 / pi after 24 zeros, so that the window for 2.0 starts at the first bit.
constexpr std::array<Word, 7> kTwoOverPi{0x000000A2, 0xF9836E4E, 0x441529FC, 0x2757D1F5,
                                         0x34DDC0DB, 0x6295993C, 0x439041FE};

// 96 of those bits, from bit `first` on.
std::array<Value, 3> window_at(Builder& b, Value first) {
  Module& module = b.module();
  const Value skips_two = b.not_equal(b.logical_and(first, 64), 0);
  const Value skips_one = b.not_equal(b.logical_and(first, 32), 0);
  std::array<Value, 5> words;
  for (std::size_t at = 0; at < words.size(); ++at) {
    words[at] = b.select(skips_two, module.uint(kTwoOverPi[at + 2]), kTwoOverPi[at]);
  }
  for (std::size_t at = 0; at + 1 < words.size(); ++at) {
    words[at] = b.select(skips_one, words[at + 1], words[at]);
  }
  const Value left = b.logical_and(first, 31);
  const Value right = b.sub(31, left);
  std::array<Value, 3> window;
  for (std::size_t at = 0; at < window.size(); ++at) {
    const Value high = b.shift_left(words[at], left);
    // In two steps, since a shift by 32 is undefined.
    window[at] = b.logical_or(high, b.shift_right(b.shift_right(words[at + 1], 1), right));
  }
  return window;
}

struct Wide {
  Value high;
  Value low;
};

// The top 64 bits of a 24-bit number times the window, modulo 2^96. It uses no extended multiply,
// which some drivers get wrong.
Wide product(Builder& b, Value number, const std::array<Value, 3>& window) {
  const Value top = b.shift_right(number, 12);
  const Value bottom = b.logical_and(number, 0xFFF);
  // (number * digit + carry) >> 16, for a 16-bit digit.
  const auto carry_from = [&](Value digit, Value carry) {
    Value sum = b.mul(bottom, digit);
    if (carry) sum = b.add(sum, carry);
    sum = b.shift_right(sum, 12);
    return b.shift_right(b.add(b.mul(top, digit), sum), 4);
  };
  // The window's last 16 bits are too small to show in a float, even after cancellation.
  Value carry = carry_from(b.shift_right(window[2], 16), {});
  const Value low = b.add(b.mul(number, window[1]), carry);
  carry = carry_from(b.logical_and(window[1], 0xFFFF), carry);
  carry = carry_from(b.shift_right(window[1], 16), carry);
  return {b.add(b.mul(number, window[0]), carry), low};
}

}  // namespace

ReducedAngle reduce_angle(Builder& b, Value x) {
  const Value bits = b.to_unsigned(x);
  const Value mantissa = b.logical_or(b.logical_and(bits, 0x7FFFFF), 0x800000);
  // The digits before the window would add only whole turns.
  const Value exponent = b.logical_and(b.shift_right(bits, 23), 0x7F);
  // Quarter turns in fixed point, with two bits before the point.
  auto [high, low] = product(b, mantissa, window_at(b, exponent));

  // Both words become signed remainders, so that a tiny angle is no difference of large ones.
  high = b.add(high, b.shift_right(low, 31));
  const Value quadrant = b.shift_right(b.add(high, 1U << 29), 30);
  high = b.sub(high, b.shift_left(quadrant, 30));
  const auto as_float = [&](Value word) {
    return b.op(spv::OpConvertSToF, x.type(), {b.bitcast(word, word.type().as_signed())});
  };
  const Value fraction = b.mul(as_float(low), 0x1p-32);
  const Value angle = b.mul(b.add(as_float(high), fraction), std::numbers::pi * 0x1p-31);

  const Value is_negative = b.not_equal(b.shift_right(bits, 31), 0);
  return {b.select(is_negative, b.negate(angle), angle),
          b.select(is_negative, b.sub(0, quadrant), quadrant)};
}

}  // namespace shadermend::patches
