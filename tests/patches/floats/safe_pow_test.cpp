#include "support/arithmetic.hpp"

namespace shadermend::test {
namespace {

template <class T>
class SafePowOf : public testing::Test {};
TYPED_TEST_SUITE(SafePowOf, NarrowFloats, );

TYPED_TEST(SafePowOf, TakesTheMagnitudeOfTheBase) {
  using T = TypeParam;
  const auto [xs, ys] = all_pairs(joined<T>({-2, -1, 1, 2}, random_between<T>(40, -6, 6)),
                                  joined<T>({1, 2, 3}, random_between<T>(8, 0.25, 3)));
  for (const Shader& shader : patched_variants<T>("result = pow(x, y);", "safe-pow")) {
    EXPECT_TRUE(computes_near(
        shader, {1e-4, sizeof(T) == 2 ? 2e-2 : 1e-4},
        [](T x, T y) -> T { return std::pow(std::fabs(x), y); }, xs, ys));
    EXPECT_EQ(count(shader, GLSLstd450FAbs), 1);
  }
}

TYPED_TEST(SafePowOf, AnythingToThePowerOfZeroIsOne) {
  using T = TypeParam;
  const auto [xs, ys] = all_pairs<T, T>(edges_and_random<T>(), {0.0, -0.0});
  for (const Shader& shader : patched_variants<T>("result = pow(x, y);", "safe-pow")) {
    EXPECT_TRUE(computes(
        shader, [](T, T) -> T { return 1; }, xs, ys));
    EXPECT_EQ(count(shader, spv::OpSelect), 1);
  }
}

TEST(SafePow, AConstantExponentCostsOnlyTheMagnitude) {
  const Shader shader = patched(compute("result = pow(x, 2.5);"), "safe-pow");
  EXPECT_NEAR(execute(shader, -4.0F), 32, 1e-3);
  EXPECT_EQ(execute(shader, 0.0F), 0);
  EXPECT_EQ(count(shader, spv::OpSelect), 0);
}

TEST(SafePow, LeavesCallsThatArePlainlySafe) {
  const Shader shader = compute(
      "result = pow(2.0, y) + pow(abs(x), 5.0) + pow(max(x, 0.0), 5.0) + "
      "pow(clamp(x, 0.0, 1.0), 2.2);");
  EXPECT_FALSE(try_patch(shader, "safe-pow").changed);
}

TEST(SafePow, IsNotMisledByANegativeBound) {
  const Shader shader = compute("result = pow(max(x, -3.0), 2.5) + pow(clamp(x, -1.0, 1.0), 2.5);");
  EXPECT_EQ(patched(shader, "safe-pow").sites(), 2);
}

}  // namespace
}  // namespace shadermend::test
