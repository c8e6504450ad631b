#include "support/values.hpp"

#include <algorithm>
#include <ostream>
#include <random>

namespace shadermend::test {
namespace {

constexpr std::uint16_t kHalfSign = 0x8000;
constexpr std::uint16_t kHalfInfinity = 0x7C00;
constexpr std::uint16_t kHalfNan = 0x7E00;

struct FloatFormat {
  int fraction_bits;
  int max_exponent;
};

template <class T>
constexpr FloatFormat kFormatOf = sizeof(T) == 2   ? FloatFormat{10, 15}
                                  : sizeof(T) == 4 ? FloatFormat{23, 127}
                                                   : FloatFormat{52, 1023};

// The standard fixes the generator's output, but not its distributions'.
double unit_value(std::mt19937_64& generator) {
  return std::ldexp(static_cast<double>(generator() >> 11), -53);
}

template <class T>
std::vector<T> integer_edges() {
  constexpr std::uint64_t kWidth = sizeof(T) * 8;
  constexpr std::uint64_t kHalf = std::uint64_t{1} << (kWidth / 2);
  constexpr std::uint64_t kTop = std::uint64_t{1} << (kWidth - 1);
  constexpr std::uint64_t kOnes = ~std::uint64_t{0};
  const std::uint64_t patterns[] = {
      0,         1,         2,        3,    kWidth - 1, kWidth,    kWidth + 1, kHalf - 1,
      kHalf,     kHalf + 1, kTop - 1, kTop, kTop + 1,   0 - kHalf, kOnes / 3,  ~(kOnes / 3),
      kOnes - 2, kOnes - 1, kOnes};
  return {std::begin(patterns), std::end(patterns)};
}

template <class T>
std::vector<T> float_edges() {
  const auto [fraction_bits, max_exponent] = kFormatOf<T>;
  const double epsilon = std::ldexp(1.0, -fraction_bits);
  std::vector<T> values{T(kNan)};
  for (const double magnitude :
       {0.0, std::ldexp(1.0, 1 - max_exponent), 0.5, 1 - epsilon / 2, 1.0, 1 + epsilon, 2.0, 2.5,
        1 / epsilon, std::ldexp(2 - epsilon, max_exponent), double{kInf}}) {
    values.push_back(T(magnitude));
    values.push_back(T(-magnitude));
  }
  return values;
}

}  // namespace

Half::Half(double value) : bits(std::signbit(value) ? kHalfSign : 0) {
  const double magnitude = std::fabs(value);
  if (!std::isfinite(value)) {
    bits |= std::isnan(value) ? kHalfNan : kHalfInfinity;
    return;
  }
  // A fraction that rounds up to 2 carries into the exponent, and from the largest into infinity.
  const int exponent = std::max(std::ilogb(magnitude), -14);
  const int scaled = static_cast<int>(std::nearbyint(std::ldexp(magnitude, 10 - exponent)));
  bits |= static_cast<std::uint16_t>(std::min<int>((exponent + 14) * 1024 + scaled, kHalfInfinity));
}

Half::operator float() const {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  float magnitude = fraction != 0 ? kNan : kInf;
  if (exponent != 31) {
    magnitude = std::ldexp(static_cast<float>(exponent == 0 ? fraction : fraction + 1024),
                           std::max(exponent, 1) - 25);
  }
  return (bits & kHalfSign) != 0 ? -magnitude : magnitude;
}

std::ostream& operator<<(std::ostream& stream, Half value) { return stream << float{value}; }

bool matches_float(double got, double expected, Tolerance tolerance) {
  if (std::isnan(expected)) return std::isnan(got);
  if (std::isinf(expected)) return got == expected;
  return std::fabs(got - expected) <= tolerance.absolute + tolerance.relative * std::fabs(expected);
}

template <class T>
std::vector<T> edge_values() {
  if constexpr (std::is_integral_v<T>) {
    return integer_edges<T>();
  } else {
    return float_edges<T>();
  }
}

template <class T>
std::vector<T> random_values(std::size_t count, std::uint64_t seed) {
  std::mt19937_64 generator(seed);
  std::vector<T> values(count);
  for (T& value : values) {
    const bool negative = generator() % 2 == 0;
    const bool moderate = generator() % 2 == 0;
    if constexpr (std::is_integral_v<T>) {
      const std::uint64_t dropped = moderate ? generator() % (sizeof(T) * 8) : 0;
      const std::uint64_t bits = generator() >> (64 - sizeof(T) * 8 + dropped);
      value = static_cast<T>(negative && std::is_signed_v<T> ? ~bits : bits);
    } else {
      const int reach = moderate ? 6 : kFormatOf<T>.max_exponent - 1;
      const int exponent = static_cast<int>(generator() % (2 * reach + 1)) - reach;
      const double magnitude = std::ldexp(1 + unit_value(generator), exponent);
      value = T(negative ? -magnitude : magnitude);
    }
  }
  return values;
}

template <class T>
std::vector<T> random_between(std::size_t count, double low, double high, std::uint64_t seed) {
  std::mt19937_64 generator(seed);
  std::vector<T> values(count);
  for (T& value : values) {
    const double unit = unit_value(generator);
    value = T(std::is_integral_v<T> ? low + std::floor(unit * (high - low + 1))
                                    : low + unit * (high - low));
  }
  return values;
}

#define INSTANTIATE(T)                                               \
  template std::vector<T> edge_values();                             \
  template std::vector<T> random_values(std::size_t, std::uint64_t); \
  template std::vector<T> random_between(std::size_t, double, double, std::uint64_t)
INSTANTIATE(Half);
INSTANTIATE(float);
INSTANTIATE(double);
INSTANTIATE(std::int8_t);
INSTANTIATE(std::int16_t);
INSTANTIATE(std::int32_t);
INSTANTIATE(std::int64_t);
INSTANTIATE(std::uint8_t);
INSTANTIATE(std::uint16_t);
INSTANTIATE(std::uint32_t);
INSTANTIATE(std::uint64_t);

}  // namespace shadermend::test
