#include <algorithm>
#include <numbers>

#include "support/arithmetic.hpp"

namespace shadermend::test {
namespace {

constexpr double kPi = std::numbers::pi;

// What Vulkan promises of sin and cos from -pi to pi.
template <class T>
constexpr double kError = sizeof(T) == 2 ? 0x1p-7 : 0x1p-11;

// The shader with each `call` of one argument replaced by that argument.
Shader showing_argument(Shader shader, GLSLstd450 call) {
  for (const Words instruction : instructions(shader, spv::OpExtInst)) {
    if (instruction[4] != call) continue;
    Word* words = &shader.words[instruction.data() - shader.words.data()];
    words[0] = 4U << spv::WordCountShift | spv::OpCopyObject;
    words[3] = words[5];
    words[4] = words[5] = 1U << spv::WordCountShift | spv::OpNoLine;
  }
  return shader;
}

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

TYPED_TEST(SafeTrigOf, TheDriverGetsNoAngleBeyondPi) {
  using T = TypeParam;
  for (const auto& [body, call] : {std::pair{"result = sin(x);", GLSLstd450Sin},
                                   {"result = cos(x);", GLSLstd450Cos},
                                   {"result = tan(x);", GLSLstd450Tan}}) {
    const Shader shader = showing_argument(patched(compute<T>(body), "safe-trig"), call);
    for (const T angle : execute(shader, joined<T>({largest<T>()}, random_values<T>(500)))) {
      ASSERT_LE(std::fabs(angle), static_cast<float>(kPi)) << body;
    }
    EXPECT_TRUE(computes(
        shader, [](T x) { return x; }, random_between<T>(200, -3.14, 3.14)));
  }
}

TEST(SafeTrig, ReductionKeepsTheDigitsOfALargeAngle) {
  std::vector<float> xs = random_between<float>(500, -100000, 100000);
  const auto reduced = [](float x) -> float { return std::remainder(double{x}, 2 * kPi); };
  std::erase_if(xs, [&](float x) { return std::fabs(reduced(x)) > 3.1; });
  const Shader shader = patched(compute("result = sin(x);"), "safe-trig");
  EXPECT_TRUE(computes_near(showing_argument(shader, GLSLstd450Sin), {1e-5}, reduced, xs));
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
