#include "support/arithmetic.hpp"

namespace shadermend::test {
namespace {

// Vulkan asks no more precision of 64 bits than of 32.
template <class T>
Tolerance tolerance() {
  return sizeof(T) == 2 ? roundings<Half>(4) : roundings<float>(8);
}

template <class T>
std::vector<T> finite_values() {
  std::vector<T> values = edges_and_random<T>();
  std::erase_if(values, [](T x) { return !std::isfinite(static_cast<double>(x)); });
  return values;
}

template <class T>
class SafeSqrtOf : public testing::Test {};
TYPED_TEST_SUITE(SafeSqrtOf, Floats, );

TYPED_TEST(SafeSqrtOf, SqrtTakesTheMagnitude) {
  using T = TypeParam;
  for (const Shader& shader : patched_variants<T>("result = sqrt(x);", "safe-sqrt")) {
    EXPECT_TRUE(computes_near(
        shader, tolerance<T>(), [](T x) -> T { return std::sqrt(std::fabs(x)); },
        finite_values<T>()));
  }
}

TYPED_TEST(SafeSqrtOf, InverseSqrtOfZeroIsTheLargestFloat) {
  using T = TypeParam;
  for (const Shader& shader : patched_variants<T>("result = inversesqrt(x);", "safe-sqrt")) {
    EXPECT_TRUE(computes_near(
        shader, tolerance<T>(),
        [](T x) -> T { return x == 0 ? largest<T>() : T(1 / std::sqrt(std::fabs(x))); },
        finite_values<T>()));
  }
}

TYPED_TEST(SafeSqrtOf, NormalizeOfZeroIsZero) {
  using T = TypeParam;
  using Three = Vec<T, 3>;
  const auto [scalar, vector] = patched_variants<T>("result = normalize(x);", "safe-sqrt");
  EXPECT_TRUE(computes_near(
      scalar, tolerance<T>(), [](T x) -> T { return (x > 0) - (x < 0); },
      std::vector<T>{0.0, -0.0, 3, -0.25}));

  std::vector<Three> xs{{0, 0, 0}, {-0.0, 0, -0.0}, {0, 0, -2}, {3, 0, 4}};
  const std::vector<T> parts = random_between<T>(60, -8, 8);
  for (std::size_t at = 0; at < parts.size(); at += 3) {
    xs.push_back({parts[at], parts[at + 1], parts[at + 2]});
  }
  const auto direction = [](Three x) {
    const double length = std::hypot(double{x[0]}, double{x[1]}, double{x[2]});
    for (T& part : x) part = length == 0 ? 0 : part / length;
    return x;
  };
  EXPECT_TRUE(computes_near(vector, tolerance<T>(), direction, xs));
}

TEST(SafeSqrt, NormalizeOfAVectorWhoseLengthUnderflowsIsZero) {
  for (const Word version : kVersions) {
    const Shader shader =
        patched(compute<Vec2>("result = normalize(x);", {.version = version}), "safe-sqrt");
    EXPECT_EQ(execute(shader, Vec2{1e-30F, -1e-30F}), (Vec2{0, 0}));
  }
}

TEST(SafeSqrt, LeavesArgumentsThatArePlainlySafe) {
  const Shader shader = compute<float, Vec3>(
      "result = sqrt(dot(x, x)) + sqrt(abs(x.x)) + sqrt(max(x.y, 0.0)) + sqrt(length(x));",
      {.optimize = true});
  EXPECT_FALSE(try_patch(shader, "safe-sqrt").changed);
}

TEST(SafeSqrt, AnArgumentThatIsNeverNegativeMayStillBeZero) {
  const Shader shader = patched(compute("result = inversesqrt(max(x, 0.0));"), "safe-sqrt");
  EXPECT_EQ(execute(shader, -1.0F), largest<float>());
  EXPECT_EQ(count(shader, GLSLstd450FAbs), 0);
}

}  // namespace
}  // namespace shadermend::test
