#include "support/arithmetic.hpp"

namespace shadermend::test {
namespace {

template <class T>
class SafeLogOf : public testing::Test {};
TYPED_TEST_SUITE(SafeLogOf, NarrowFloats, );

TYPED_TEST(SafeLogOf, TakesTheMagnitudeAndIsFiniteAtZero) {
  using T = TypeParam;
  const std::vector<T> xs = joined<T>({0.0, -0.0, -1, -8, 8}, random_between<T>(40, -90, 90));
  const Tolerance tolerance{.absolute = sizeof(T) == 2 ? 2e-2 : 1e-4};
  for (const auto& [name, base] : {std::pair{"log2", 2.0}, {"log", std::exp(1.0)}}) {
    const auto expected = [scale = std::log(base)](T x) -> T {
      return x == 0 ? T(-largest<T>()) : T(std::log(std::fabs(x)) / scale);
    };
    const std::string body = std::string("result = ") + name + "(x);";
    for (const Shader& shader : patched_variants<T>(body, "safe-log")) {
      EXPECT_TRUE(computes_near(shader, tolerance, expected, xs)) << name;
    }
  }
}

// DXVK keeps each step in a private vector that stands for a register.
TEST(SafeLog, MendsPowAsDirect3dSpellsIt) {
  const Shader broken =
      compute("r0.x = log2(x); r0.x = r0.x * y; r0.x = exp2(r0.x); result = r0.x;",
              {.declarations = "vec4 r0;"});
  const auto [xs, ys] = all_pairs<float, float>({-4, -0.25, -0.0, 0, 0.5, 3}, {0, 0.5, 1, 2.5, 64});
  const auto expected = [](float x, float y) { return std::pow(std::fabs(x), y); };
  EXPECT_TRUE(computes_near(patched(broken, "safe-log"), {1e-6, 1e-4}, expected, xs, ys));
  // SwiftShader takes the magnitude by itself.
  if (stack() == "swiftshader") return;
  EXPECT_FALSE(computes_near(broken, {1e-6, 1e-4}, expected, xs, ys));
}

TEST(SafeLog, AMagnitudeMayStillBeZero) {
  const Shader shader = patched(compute("result = exp2(y * log2(abs(x)));"), "safe-log");
  EXPECT_EQ(execute(shader, 0.0F, 0.0F), 1);
  EXPECT_EQ(count(shader, GLSLstd450FAbs), 1);
}

TEST(SafeLog, IsNotNeutral) {
  const Shader shader = compute("result = log2(x);");
  EXPECT_EQ(count(try_patch(shader, "neutral"), spv::OpSelect), 0);
}

}  // namespace
}  // namespace shadermend::test
