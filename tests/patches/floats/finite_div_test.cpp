#include "support/arithmetic.hpp"

namespace shadermend::test {
namespace {

template <class T>
class FiniteDivOf : public testing::Test {};
TYPED_TEST_SUITE(FiniteDivOf, Floats, );

TYPED_TEST(FiniteDivOf, DivisionByZeroIsFiniteAndOthersStay) {
  using T = TypeParam;
  const std::vector<T> values = joined<T>({0.0, -0.0, 1, -1}, random_between<T>(8, 0.5, 9));
  const auto [xs, ys] = all_pairs(joined<T>({-7, largest<T>() / 4}, values), values);
  const auto expected = [](T x, T y) -> T {
    return y == 0 ? T(largest<T>() * ((x > 0) - (x < 0))) : T(x / y);
  };
  const Tolerance tolerance = sizeof(T) == 2 ? roundings<Half>(4) : roundings<float>(4);
  for (const Shader& shader : patched_variants<T>("result = x / y;", "finite-div")) {
    EXPECT_TRUE(computes_near(shader, tolerance, expected, xs, ys));
  }
}

TEST(FiniteDiv, AReciprocalCostsOneSelect) {
  const Shader shader = patched(compute("result = 1.0 / x;"), "finite-div");
  EXPECT_EQ(execute(shader, 0.0F), largest<float>());
  EXPECT_EQ(execute(shader, -4.0F), -0.25F);
  EXPECT_EQ(count(shader, spv::OpSelect), 1);
  EXPECT_EQ(execute(patched(compute("result = -2.0 / x;"), "finite-div"), 0.0F), -largest<float>());
}

TEST(FiniteDiv, LeavesDivisionByAConstant) {
  EXPECT_FALSE(try_patch(compute<Vec3>("result = x / 3.0;"), "finite-div").changed);
}

TEST(FiniteDiv, IsNotNeutral) {
  EXPECT_EQ(count(try_patch(compute("result = x / y;"), "neutral"), spv::OpSelect), 0);
}

TEST(FiniteDiv, ItOrSafeSqrtMendsEachSpellingOfNormalize) {
  for (const auto& [body, patch] :
       {std::pair{"result = x / length(x);", "finite-div"},
        {"result = x / sqrt(dot(x, x));", "finite-div"},
        {"r0.w = dot(x, x); r0.w = sqrt(r0.w); r0.xyz = x / r0.www; result = r0.xyz;",
         "finite-div"},
        {"r0.w = sqrt(dot(x, x)); r0.w = 1.0 / r0.w; result = x * r0.www;", "finite-div"},
        {"result = x * inversesqrt(dot(x, x));", "safe-sqrt"},
        {"r0.w = dot(x, x); r0.w = inversesqrt(r0.w); result = x * r0.www;", "safe-sqrt"}}) {
    const Shader broken = compute<Vec3>(body, {.declarations = "vec4 r0;"});
    EXPECT_NE(execute(broken, Vec3{0, 0, 0}), (Vec3{0, 0, 0})) << body;
    for (const char* list : {patch, "safe-sqrt,safe-log,finite-div"}) {
      const Shader mended = patched(broken, list);
      EXPECT_EQ(execute(mended, Vec3{0, 0, 0}), (Vec3{0, 0, 0})) << body;
      EXPECT_NEAR(execute(mended, Vec3{3, 0, -4})[2], -0.8, 1e-5) << body;
    }
  }
}

}  // namespace
}  // namespace shadermend::test
