#include "support/arithmetic.hpp"

namespace shadermend::test {
namespace {

template <class T>
class NanMinmaxOf : public testing::Test {};
TYPED_TEST_SUITE(NanMinmaxOf, Floats, );

TYPED_TEST(NanMinmaxOf, MinAndMaxReturnTheNumber) {
  using T = TypeParam;
  const auto [xs, ys] = edge_and_random_pairs<T>();
  for (const Shader& shader : patched_variants<T>("result = min(x, y);", "nan-minmax")) {
    EXPECT_TRUE(computes(
        shader, [](T x, T y) -> T { return std::fmin(x, y); }, xs, ys));
    EXPECT_EQ(count(shader, GLSLstd450FMin), 0);
  }
  for (const Shader& shader : patched_variants<T>("result = max(x, y);", "nan-minmax")) {
    EXPECT_TRUE(computes(
        shader, [](T x, T y) -> T { return std::fmax(x, y); }, xs, ys));
    EXPECT_EQ(count(shader, GLSLstd450FMax), 0);
  }
}

TYPED_TEST(NanMinmaxOf, ClampTurnsNanIntoItsLowerBound) {
  using T = TypeParam;
  const std::vector<T> xs = edges_and_random<T>();
  const auto clamped = [](T x, T y, T z) -> T { return std::fmin(std::fmax(x, y), z); };
  for (const Shader& shader : patched_variants<T>("result = clamp(x, y, z);", "nan-minmax")) {
    EXPECT_TRUE(
        computes(shader, clamped, xs, std::vector<T>(xs.size(), -2), std::vector<T>(xs.size(), 3)));
    EXPECT_EQ(count(shader, GLSLstd450FClamp), 0);
  }
  // Drivers have an instruction of their own for these bounds.
  for (const Shader& shader : patched_variants<T>("result = clamp(x, T(0), T(1));", "nan-minmax")) {
    EXPECT_TRUE(computes(
        shader, [&](T x) { return clamped(x, 0, 1); }, xs));
  }
}

TEST(NanMinmax, LeavesIntegers) {
  EXPECT_FALSE(try_patch(compute<int>("result = clamp(x, y, max(y, z));"), "nan-minmax").changed);
}

}  // namespace
}  // namespace shadermend::test
