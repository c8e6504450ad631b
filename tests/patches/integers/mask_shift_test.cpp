#include "support/arithmetic.hpp"

namespace shadermend::test {
namespace {

template <class T, class Count>
void expect_wrapped(spv::Op op) {
  const bool left = op == spv::OpShiftLeftLogical;
  const auto reference = [&](T x, Count y) {
    const auto steps = static_cast<std::uint64_t>(y) % (sizeof(T) * 8);
    return left ? T(std::uint64_t(x) << steps) : T(x >> steps);
  };
  const auto [xs, ys] = edge_and_random_pairs<T, Count>();
  for (const Shader& shader : patched_variants<T, T, Count>(
           left ? "result = x << y;" : "result = x >> y;", "mask-shift")) {
    EXPECT_TRUE(computes(shader, reference, xs, ys));
    EXPECT_EQ(count_fed_by(shader, op, spv::OpBitwiseAnd), 1);
  }
}

template <class T>
class MaskShiftOf : public testing::Test {};
TYPED_TEST_SUITE(MaskShiftOf, UnsignedIntegers, );

TYPED_TEST(MaskShiftOf, WrapsTheCount) {
  using Signed = std::make_signed_t<TypeParam>;
  expect_wrapped<TypeParam, TypeParam>(spv::OpShiftLeftLogical);
  expect_wrapped<TypeParam, Signed>(spv::OpShiftRightLogical);
  expect_wrapped<Signed, Signed>(spv::OpShiftRightArithmetic);
}

TEST(MaskShift, WrapsAtTheWidthOfTheBaseAndNotOfTheCount) {
  expect_wrapped<std::uint64_t, Word>(spv::OpShiftLeftLogical);
  expect_wrapped<std::uint16_t, Word>(spv::OpShiftRightLogical);
}

TEST(MaskShift, WrapsAConstantAndTooWideAMask) {
  const Shader shader =
      patched(compute<Word>("result = (x << 33u) + (x << (y & 63u));"), "mask-shift");
  EXPECT_EQ(shader.sites(), 2);
  EXPECT_EQ(execute(shader, Word{1}, Word{36}), 2 + 16);
}

TEST(MaskShift, LeavesCountsThatAreInRange) {
  const Shader shader =
      compute<Word>("result = (x << 31u) + (x >> (y & 31u)) + (x >> (7u & y));", {.components = 2});
  EXPECT_FALSE(try_patch(shader, "mask-shift").changed);
  const Shader bounded = compute<Word>("result = (x << (y % 32u)) + (x << (y >> 27));");
  EXPECT_FALSE(try_patch(bounded, "mask-shift").changed);
  const Shader almost = compute<Word>("result = (x << (y % 33u)) + (x << (y >> 26));");
  EXPECT_EQ(patched(almost, "mask-shift").sites(), 2);
}

}  // namespace
}  // namespace shadermend::test
