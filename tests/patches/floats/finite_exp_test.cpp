#include "support/arithmetic.hpp"

namespace shadermend::test {
namespace {

template <class T>
class FiniteExpOf : public testing::Test {};
TYPED_TEST_SUITE(FiniteExpOf, NarrowFloats, );

TYPED_TEST(FiniteExpOf, StopsAtTheCap) {
  using T = TypeParam;
  const std::vector<T> xs = joined<T>({0, 200, largest<T>()}, random_between<T>(20, -8, 8));
  for (const auto& [name, base] : {std::pair{"exp2", 2.0}, {"exp", std::exp(1.0)}}) {
    const auto expected = [base = base](T x) -> T {
      return std::min(std::pow(base, double{x}), sizeof(T) == 2 ? 0x1p13 : 0x1p125);
    };
    const std::string body = std::string("result = ") + name + "(x);";
    for (const Shader& shader : patched_variants<T>(body, "finite-exp")) {
      EXPECT_TRUE(computes_near(shader, {.relative = sizeof(T) == 2 ? 2e-2 : 1e-4}, expected, xs))
          << name;
    }
  }
}

TEST(FiniteExp, MendsTanhAsDirect3dSpellsIt) {
  const Shader broken = compute(
      "r0.x = x * 1.442695; r0.y = exp2(r0.x); r0.x = exp2(-r0.x); r0.z = r0.y + r0.x;"
      "r0.x = r0.y - r0.x; r0.y = 1.0 / r0.z; result = r0.x * r0.y;",
      {.declarations = "vec4 r0;"});
  const std::vector<float> xs{-1e30F, -100, -2, 0, 0.5, 88, 100, 1e30F};
  const auto expected = [](float x) { return std::tanh(x); };
  EXPECT_TRUE(computes_near(patched(broken, "finite-exp"), {.absolute = 1e-5}, expected, xs));
  EXPECT_FALSE(computes_near(broken, {.absolute = 1e-5}, expected, xs));
}

}  // namespace
}  // namespace shadermend::test
