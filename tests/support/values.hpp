// The host's side of GLSL's types, and inputs worth trying.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <iosfwd>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

namespace shadermend::test {

inline constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
inline constexpr float kInf = std::numeric_limits<float>::infinity();

// float16_t. It converts to and from the host's floats, rounding to the nearest.
struct Half {
  Half() = default;
  Half(double value);      // NOLINT(google-explicit-constructor)
  operator float() const;  // NOLINT(google-explicit-constructor)

  std::uint16_t bits = 0;
};
std::ostream& operator<<(std::ostream& stream, Half value);

template <class T, std::size_t N>
using Vec = std::array<T, N>;
using Vec2 = Vec<float, 2>;
using Vec3 = Vec<float, 3>;
using Vec4 = Vec<float, 4>;

// A GLSL scalar or vector type.
struct ValueType {
  enum class Kind : std::uint8_t { Float, Signed, Unsigned };
  bool operator==(const ValueType&) const = default;

  Kind kind = Kind::Float;
  std::size_t bytes = 4;  // Of one component.
  std::size_t components = 1;
};

template <class T>
inline constexpr ValueType kTypeOf{!std::is_integral_v<T> ? ValueType::Kind::Float
                                   : std::is_signed_v<T>  ? ValueType::Kind::Signed
                                                          : ValueType::Kind::Unsigned,
                                   sizeof(T)};
template <class T, std::size_t N>
inline constexpr ValueType kTypeOf<Vec<T, N>>{kTypeOf<T>.kind, sizeof(T), N};

// These three exist for Half, float, double and the integers of 8 to 64 bits.

// Zeros, ones, the limits and their neighbours, the width and the half-width boundaries; for
// floats also infinities and NaN, but no denormals, which a driver may flush.
template <class T>
std::vector<T> edge_values();
// Of every magnitude and both signs; floats are finite and normal. The same on every machine.
template <class T>
std::vector<T> random_values(std::size_t count, std::uint64_t seed = 1);
// Spread evenly from `low` to `high`.
template <class T>
std::vector<T> random_between(std::size_t count, double low, double high, std::uint64_t seed = 1);

template <class T>
std::vector<T> joined(std::vector<T> first, const std::vector<T>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

template <class T>
std::vector<T> edges_and_random(std::size_t count = 200, std::uint64_t seed = 1) {
  return joined(edge_values<T>(), random_values<T>(count, seed));
}

// Two lists that between them hold every pair: auto [xs, ys] = all_pairs(a, b);
template <class A, class B>
std::pair<std::vector<A>, std::vector<B>> all_pairs(const std::vector<A>& a,
                                                    const std::vector<B>& b) {
  std::pair<std::vector<A>, std::vector<B>> pairs;
  for (const A& x : a) {
    pairs.first.insert(pairs.first.end(), b.size(), x);
    pairs.second.insert(pairs.second.end(), b.begin(), b.end());
  }
  return pairs;
}

// Every pair of edge values, then `count` random pairs.
template <class A, class B = A>
std::pair<std::vector<A>, std::vector<B>> edge_and_random_pairs(std::size_t count = 200) {
  const auto edges = all_pairs(edge_values<A>(), edge_values<B>());
  return {joined(edges.first, random_values<A>(count, 1)),
          joined(edges.second, random_values<B>(count, 2))};
}

// How far a float may be from the value that is expected. NaN matches NaN, and -0 matches 0.
struct Tolerance {
  double absolute = 0;
  double relative = 0;
};

bool matches_float(double got, double expected, Tolerance tolerance);

template <class T>
bool matches(const T& got, const T& expected, Tolerance tolerance = {}) {
  if constexpr (std::is_integral_v<T>) {
    return got == expected;
  } else {
    return matches_float(got, expected, tolerance);
  }
}

template <class T, std::size_t N>
bool matches(const Vec<T, N>& got, const Vec<T, N>& expected, Tolerance tolerance = {}) {
  for (std::size_t index = 0; index < N; ++index) {
    if (!matches(got[index], expected[index], tolerance)) return false;
  }
  return true;
}

}  // namespace shadermend::test
