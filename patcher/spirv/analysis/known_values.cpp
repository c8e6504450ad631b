#include "spirv/analysis/known_values.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace shadermend {
namespace {

double half_value(Word bits) {
  const int exponent = static_cast<int>(bits >> 10 & 31);
  const Word fraction = bits & 1023;
  if (exponent == 31 && fraction != 0) return std::numeric_limits<double>::quiet_NaN();
  const double magnitude = exponent == 31  ? std::numeric_limits<double>::infinity()
                           : exponent == 0 ? std::ldexp(fraction, -24)
                                           : std::ldexp(fraction + 1024, exponent - 25);
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

double real_value(std::uint64_t bits, Word width) {
  if (width == 64) return std::bit_cast<double>(bits);
  const auto word = static_cast<Word>(bits);
  return width == 32 ? std::bit_cast<float>(word) : half_value(word);
}

double smallest_normal(Word width) {
  if (width == 64) return std::numeric_limits<double>::min();
  return width == 32 ? std::numeric_limits<float>::min() : 0x1p-14;
}

bool components_are(Value x, Callback<bool(std::uint64_t)> test) {
  const std::optional<std::uint64_t> first = x.constant(0);
  if (!first || !test(*first)) return false;
  const Word count = x.type().components();
  for (Word index = 1; index < count; ++index) {
    const std::optional<std::uint64_t> bits = x.constant(index);
    if (!bits || !test(*bits)) return false;
  }
  return true;
}

bool is_constant_from_zero_up(Value x) {
  return constant_reals_are(x, [](double number) { return number >= 0; });
}

}  // namespace

bool constant_bits_are(Value x, Callback<bool(std::uint64_t)> test) {
  const Instruction source = x.definition();
  const spv::Op op = source.op();
  if (op != spv::OpCompositeConstruct) return op <= spv::OpConstantNull && components_are(x, test);
  // For `v / 3` or `max(v, 0.0)`, glslang builds the vector of constants inside the function.
  if (!source.type().is_vector()) return false;
  return std::ranges::all_of(source.args(), [&](Id part) {
    return components_are({x.module(), part}, test);
  });
}

bool constant_reals_are(Value x, Callback<bool(double)> test) {
  return constant_bits_are(x, [&](std::uint64_t bits) {
    const Type type = x.type();
    return type.is_float() && test(real_value(bits, type.width()));
  });
}

bool is_never_zero(Value x) {
  const Instruction source = x.definition();
  if (source.op() == spv::OpBitwiseOr || source.glsl() == GLSLstd450UMax) {
    const auto is_set = [](std::uint64_t bits) { return bits != 0; };
    return constant_bits_are(source.arg(0), is_set) || constant_bits_are(source.arg(1), is_set);
  }
  return constant_bits_are(x, [&](std::uint64_t bits) {
    const Type type = x.type();
    if (!type.is_float()) return bits != 0;
    return std::abs(real_value(bits, type.width())) >= smallest_normal(type.width());
  });
}

bool is_never_negative(Value x) {
  const Instruction source = x.definition();
  if (source.op() == spv::OpDot || source.op() == spv::OpFMul) {
    return source.arg(0) == source.arg(1);
  }
  switch (source.glsl()) {
    case GLSLstd450FAbs:
    case GLSLstd450Length:
    case GLSLstd450Distance:
    case GLSLstd450Exp:
    case GLSLstd450Exp2: return true;
    case GLSLstd450FMax:
    case GLSLstd450NMax:
      return is_constant_from_zero_up(source.arg(0)) || is_constant_from_zero_up(source.arg(1));
    case GLSLstd450FClamp:
    case GLSLstd450NClamp: return is_constant_from_zero_up(source.arg(1));
    default: return is_constant_from_zero_up(x);
  }
}

double largest_float(Type type) {
  if (type.width() == 64) return std::numeric_limits<double>::max();
  return type.width() == 32 ? std::numeric_limits<float>::max() : 65504;
}

}  // namespace shadermend
