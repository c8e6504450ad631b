#include <algorithm>
#include <numbers>

#include "support/arithmetic.hpp"

namespace shadermend::test {
namespace {

constexpr double kPi = std::numbers::pi;

// What Vulkan promises of sin and cos from -pi to pi.
template <class T>
constexpr double kError = sizeof(T) == 2 ? 0x1p-7 : 0x1p-11;

// Floats of every size, and those nearest to a multiple of pi / 2, where most digits cancel.
std::vector<float> hard_angles() {
  std::vector<float> xs = joined(random_values<float>(2000), random_between<float>(500, -50, 50));
  xs = joined<float>(xs, {1e6, 1e7, -1e7, 1e20, 0x1.f37c8ap+95, 0x1.f9cbe2p+7, largest<float>()});
  for (int quadrant = 3; quadrant < 400; ++quadrant) {
    xs.push_back(static_cast<float>(quadrant * kPi / 2));
  }
  for (int exponent = 2; exponent < 128; ++exponent) xs.push_back(std::ldexp(1.0F, exponent));
  std::erase_if(xs, [](float x) { return std::fabs(x) <= static_cast<float>(kPi); });
  return xs;
}

struct Periodic {
  const char* body;
  double (*reference)(double);
};
constexpr std::array<Periodic, 3> kPeriodic{
    {{"result = sin(x);", [](double x) { return std::sin(x); }},
     {"result = cos(x);", [](double x) { return std::cos(x); }},
     {"result = tan(x);", [](double x) { return std::tan(x); }}}};

template <class T>
class SafeTrigOf : public testing::Test {};
TYPED_TEST_SUITE(SafeTrigOf, NarrowFloats, );

TYPED_TEST(SafeTrigOf, SinCosAndTanHoldFarFromZero) {
  using T = TypeParam;
  std::vector<T> xs = joined(random_between<T>(200, -7, 7), random_between<T>(400, -3000, 3000));
  const Tolerance tolerance{2 * kError<T>};
  for (const Shader& shader : patched_variants<T>("result = sin(x);", "safe-trig")) {
    EXPECT_TRUE(computes_near(
        shader, tolerance, [](T x) -> T { return std::sin(x); }, xs));
  }
  for (const Shader& shader : patched_variants<T>("result = cos(x);", "safe-trig")) {
    EXPECT_TRUE(computes_near(
        shader, tolerance, [](T x) -> T { return std::cos(x); }, xs));
  }
  std::erase_if(xs, [](T x) { return std::fabs(std::cos(x)) < 0.5; });
  for (const Shader& shader : patched_variants<T>("result = tan(x);", "safe-trig")) {
    EXPECT_TRUE(computes_near(
        shader, {8 * kError<T>}, [](T x) -> T { return std::tan(x); }, xs));
  }
}

TEST(SafeTrig, EveryLargeAngleKeepsItsDigits) {
  // Lavapipe's own functions are that exact on a small angle; others may use all of Vulkan's
  // leeway.
  const bool is_exact = stack() == "system" || stack() == "current";
  for (const Periodic& function : kPeriodic) {
    std::vector<float> xs = hard_angles();
    if (!is_exact) std::erase_if(xs, [&](float x) { return std::fabs(function.reference(x)) > 2; });
    const Tolerance tolerance = is_exact ? roundings<float>(4) : Tolerance{8 * kError<float>};
    const auto reference = [&](float x) { return static_cast<float>(function.reference(x)); };
    for (const Shader& shader : patched_variants<float>(function.body, "safe-trig")) {
      EXPECT_TRUE(computes_near(shader, tolerance, reference, xs)) << function.body;
    }
  }
}

TEST(SafeTrig, AnAngleInRangeGivesTheDriversOwnAnswer) {
  const std::vector<float> xs =
      joined<float>({0, 1e-30F, static_cast<float>(kPi)}, random_between<float>(300, -3.14, 3.14));
  for (const Periodic& function : kPeriodic) {
    const Shader shader = compute(function.body);
    const std::vector<float> own = execute(shader, xs);
    const std::vector<float> mended = execute(patched(shader, "safe-trig"), xs);
    for (std::size_t at = 0; at < xs.size(); ++at) {
      EXPECT_NEAR(mended[at], own[at], std::fabs(own[at]) * 0x1p-21) << function.body << xs[at];
    }
  }
}

TEST(SafeTrig, ServesSeveralCallsAndALoopsConditionInEveryVersion) {
  for (const Word version : kVersions) {
    const Shader shader = compute(
        "result = 0; for (int n = 0; n < 9 && sin(x) < result - 0.5 * n + 9; ++n) result += cos(x);"
        "result += sin(y);",
        {.version = version, .optimize = true});
    const Shader mended = patched(shader, "safe-trig");
    EXPECT_EQ(count(mended, spv::OpFunction), count(shader, spv::OpFunction) + 2);
    EXPECT_NEAR(execute(mended, 1e6F, 1e7F), 9 * std::cos(1e6) + std::sin(1e7), 0.01);
  }
}

// GLSL.std.450 defines these results, so `neutral` may not mend them.
TEST(SafeTrig, NeutralLeavesTheDefinedNansOfRootsAndInverses) {
  need(Feature::PreserveNan32);
  const Shader shader =
      compute<Vec4>("result = vec4(sqrt(x.x), inversesqrt(x.y), acos(x.z), asin(x.w));");
  const Vec4 result = execute(patched(shader, "neutral"), Vec4{-4, 0, 2, NAN});
  EXPECT_TRUE(std::isnan(result[0]));
  EXPECT_EQ(result[1], kInf);
  EXPECT_TRUE(std::isnan(result[2]));
  EXPECT_TRUE(std::isnan(result[3]));
  EXPECT_TRUE(
      std::isnan(execute(patched(shader, "safe-trig,preserve-nan"), Vec4{1, 1, 1, NAN})[3]));
}

TYPED_TEST(SafeTrigOf, AsinAndAcosClampTheirArgument) {
  using T = TypeParam;
  std::vector<T> xs = joined(edge_values<T>(), random_between<T>(200, -1.5, 1.5));
  std::erase_if(xs, [](T x) { return std::isnan(x); });
  const auto clamped = [](T x) { return std::clamp<float>(x, -1, 1); };
  for (const Shader& shader : patched_variants<T>("result = asin(x);", "safe-trig")) {
    EXPECT_TRUE(computes_near(
        shader, {kError<T>}, [&](T x) -> T { return std::asin(clamped(x)); }, xs));
  }
  for (const Shader& shader : patched_variants<T>("result = acos(x);", "safe-trig")) {
    EXPECT_TRUE(computes_near(
        shader, {kError<T>}, [&](T x) -> T { return std::acos(clamped(x)); }, xs));
  }
}

TYPED_TEST(SafeTrigOf, AtanOfTheOriginIsZero) {
  using T = TypeParam;
  const std::vector<T> parts = joined<T>({0, 1, -1}, random_between<T>(12, -9, 9));
  const auto [xs, ys] = all_pairs(parts, joined<T>({-0.0}, parts));
  const auto reference = [](T x, T y) -> T { return x == 0 && y == 0 ? 0 : std::atan2(x, y); };
  for (const Shader& shader : patched_variants<T>("result = atan(x, y);", "safe-trig")) {
    EXPECT_TRUE(computes_near(shader, {kError<T>}, reference, xs, ys));
    EXPECT_EQ(count(shader, spv::OpSelect), 1);
  }
}

TYPED_TEST(SafeTrigOf, TanhSaturates) {
  using T = TypeParam;
  const auto reference = [](T x) -> T { return std::tanh(x); };
  for (const Shader& shader : patched_variants<T>("result = tanh(x);", "safe-trig")) {
    EXPECT_TRUE(computes_near(shader, {kError<T>}, reference, random_between<T>(300, -12, 12)));
    EXPECT_TRUE(computes(shader, reference, std::vector<T>{11, -90, 1e10, -largest<T>(), -kInf}));
    EXPECT_EQ(count(shader, spv::OpSelect), 1);
  }
}

TEST(SafeTrig, LeavesAnAtanThatCannotMeetTheOrigin) {
  EXPECT_FALSE(try_patch(compute("result = atan(x, 2.0) + atan(x);"), "safe-trig").changed);
}

}  // namespace
}  // namespace shadermend::test
