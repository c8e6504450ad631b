#include <algorithm>

#include "support/arithmetic.hpp"

namespace shadermend::test {
namespace {

// The instructions with one of these opcodes whose result is a vector.
std::size_t count_on_vectors(const Shader& shader, std::initializer_list<spv::Op> ops) {
  std::size_t total = 0;
  for (const Words vector : instructions(shader, spv::OpTypeVector)) {
    for (const spv::Op op : ops) {
      for (const Words instruction : instructions(shader, op)) total += instruction[1] == vector[1];
    }
  }
  return total;
}

template <class T>
void expect_limits() {
  const Shader shader = patched(
      compute<T>("result = clamp(z, min(x, y), max(x, y));", {.components = 3}), "scalarize");
  EXPECT_EQ(count_on_vectors(shader, {spv::OpExtInst}), 0);
  EXPECT_EQ(count(shader, spv::OpExtInst), 9);
  EXPECT_TRUE(computes(
      shader, [](T x, T y, T z) -> T { return std::clamp(z, std::min(x, y), std::max(x, y)); },
      random_values<T>(300, 1), random_values<T>(300, 2), random_values<T>(300, 3)));
}

template <class T>
void expect_bitwise() {
  const Shader shader =
      patched(compute<T>("result = (x & y) << 1 ^ (~x | y) >> (y & T(7));", {.components = 4}),
              "scalarize");
  EXPECT_EQ(count_on_vectors(shader, {spv::OpBitwiseAnd, spv::OpBitwiseOr, spv::OpBitwiseXor,
                                      spv::OpNot, spv::OpShiftLeftLogical, spv::OpShiftRightLogical,
                                      spv::OpShiftRightArithmetic}),
            0);
  const auto [xs, ys] = edge_and_random_pairs<T>();
  EXPECT_TRUE(computes(
      shader, [](T x, T y) { return T(std::uint64_t(x & y) << 1 ^ T(~x | y) >> (y & 7)); }, xs,
      ys));
}

template <class T>
class ScalarizeIntegers : public testing::Test {};
TYPED_TEST_SUITE(ScalarizeIntegers, UnsignedIntegers, );

TYPED_TEST(ScalarizeIntegers, MinMaxAndClamp) {
  expect_limits<TypeParam>();
  expect_limits<std::make_signed_t<TypeParam>>();
}

TYPED_TEST(ScalarizeIntegers, BitwiseOperationsAndShifts) {
  expect_bitwise<TypeParam>();
  expect_bitwise<std::make_signed_t<TypeParam>>();
}

template <class T>
class ScalarizeFloats : public testing::Test {};
TYPED_TEST_SUITE(ScalarizeFloats, Floats, );

TYPED_TEST(ScalarizeFloats, MinMaxAndClamp) { expect_limits<TypeParam>(); }

TEST(Scalarize, KeepsTheInstructionThatDropsNan) {
  const Shader shader =
      patched(compute<Vec3>("result = max(x, vec3(1, 2, 3));"), "nan-minmax,scalarize");
  EXPECT_EQ(count(shader, GLSLstd450NMax), 3);
  EXPECT_EQ(execute(shader, Vec3{5, kNan, 0}), (Vec3{5, 2, 3}));
}

TEST(Scalarize, LeavesScalars) {
  EXPECT_FALSE(try_patch(compute<Word>("result = min(x, y) & z;"), "scalarize").changed);
}

}  // namespace
}  // namespace shadermend::test
