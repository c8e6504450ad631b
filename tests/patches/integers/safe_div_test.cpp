#include "support/arithmetic.hpp"

namespace shadermend::test {
namespace {

template <class T>
bool is_undefined(T x, T y) {
  return y == 0 || (std::is_signed_v<T> && x == std::numeric_limits<T>::min() && y == T(-1));
}

template <class T>
T quotient(T x, T y) {
  return is_undefined(x, y) ? x : T(x / y);
}

template <class T>
T truncated_remainder(T x, T y) {
  return is_undefined(x, y) ? 0 : T(x % y);
}

template <class T>
T floored_remainder(T x, T y) {
  const T remainder = truncated_remainder(x, y);
  return remainder != 0 && (remainder < 0) != (y < 0) ? T(remainder + y) : remainder;
}

template <class T>
void expect_results(spv::Op op, T (*reference)(T, T), std::string_view list = "safe-div") {
  const auto [xs, ys] = edge_and_random_pairs<T>();
  for (const Shader& shader : patched_variants<T>("result = divide(x, y);", list,
                                                  instruction_as(op, "T divide(T a, T b)"))) {
    EXPECT_TRUE(computes(shader, reference, xs, ys));
    const bool is_signed = op != spv::OpUDiv && op != spv::OpUMod;
    EXPECT_EQ(count_fed_by(shader, is_signed ? spv::OpSDiv : op, spv::OpSelect), 1);
    EXPECT_EQ(count(shader, spv::OpSRem) + count(shader, spv::OpSMod), 0);
  }
}

template <class T>
class SafeDivOf : public testing::Test {};
TYPED_TEST_SUITE(SafeDivOf, UnsignedIntegers, );

TYPED_TEST(SafeDivOf, UnsignedOperands) {
  expect_results<TypeParam>(spv::OpUDiv, quotient);
  expect_results<TypeParam>(spv::OpUMod, truncated_remainder);
}

TYPED_TEST(SafeDivOf, SignedOperands) {
  using Signed = std::make_signed_t<TypeParam>;
  expect_results<Signed>(spv::OpSDiv, quotient);
  expect_results<Signed>(spv::OpSRem, truncated_remainder);
  expect_results<Signed>(spv::OpSMod, floored_remainder);
}

TYPED_TEST(SafeDivOf, ZeroAsInDirect3d) {
  using T = TypeParam;
  constexpr std::string_view kList = "safe-div:zero=d3d";
  expect_results<T>(
      spv::OpUDiv, [](T x, T y) { return y == 0 ? T(-1) : T(x / y); }, kList);
  expect_results<T>(
      spv::OpUMod, [](T x, T y) { return y == 0 ? T(-1) : T(x % y); }, kList);
}

TEST(SafeDiv, Direct3dsZeroIsOnlyForUnsignedOperands) {
  expect_results<std::int32_t>(spv::OpSDiv, quotient, "safe-div:zero=d3d");
}

TEST(SafeDiv, TakesTheSignFromTheOpcode) {
  const Source source{.declarations = instruction_as(spv::OpSMod, "uint modulo(uint a, int b)")};
  const auto [xs, ys] = edge_and_random_pairs<Word, std::int32_t>();
  EXPECT_TRUE(computes(
      patched(compute<Word, Word, std::int32_t>("result = modulo(x, y);", source), "safe-div"),
      [](Word x, std::int32_t y) -> Word { return floored_remainder<std::int32_t>(x, y); }, xs,
      ys));
}

TEST(SafeDiv, RemaindersByConstantsAreExact) {
  for (const std::int32_t y : {0, 1, -1, 7, -7, 8, -8, INT32_MIN}) {
    const std::string body = "result = x % int(" + std::to_string(Word(y)) + "u);";
    const Shader shader = patched(compute<std::int32_t>(body, {.components = 2}), "safe-div");
    EXPECT_TRUE(computes(
        shader, [&](std::int32_t x) { return floored_remainder(x, y); },
        edges_and_random<std::int32_t>()))
        << body;
    EXPECT_EQ(count(shader, spv::OpSDiv), y == 1 || y == 8 ? 0 : 1) << body;
  }
}

TEST(SafeDiv, GuardsAConstantWithOneUnsafeComponent) {
  using Three = Vec<std::int32_t, 3>;
  const Shader shader = patched(compute<Three>("result = x / ivec3(2, 0, -1);"), "safe-div");
  EXPECT_EQ(execute(shader, Three{-7, 5, INT32_MIN}), (Three{-3, 5, INT32_MIN}));
}

TEST(SafeDiv, DoesNotTrustASpecializationConstantsDefault) {
  const Source source{.declarations = "layout(constant_id = 0) const uint divisor = 2;"};
  Shader shader = patched(compute<Word>("result = x / divisor;", source), "safe-div");
  shader.constants = {{0, 0}};
  EXPECT_EQ(execute(shader, Word{9}), 9);
}

TEST(SafeDiv, LeavesDivisionBySafeConstants) {
  const Shader shader =
      compute<Word>("result = x / 3u + x % 5u + R(ivec2(x) / -2);", {.components = 2});
  EXPECT_FALSE(try_patch(shader, "safe-div").changed);
}

TEST(SafeDiv, LeavesADivisorThatTheShaderKeepsFromZero) {
  const Shader safe = compute<Word>("result = x / max(y, 1u) + x % (y | 4u);");
  EXPECT_FALSE(try_patch(safe, "safe-div").changed);
  const Shader almost = compute<Word>("result = x / min(y, 1u) + x % (y & 4u) + x / (y | x);");
  EXPECT_EQ(patched(almost, "safe-div").sites(), 3);
}

TEST(SafeDiv, NamesTheValuesOfItsOption) {
  EXPECT_TRUE(contains(list_errors("safe-div:zero=metal"), "d3d"));
}

}  // namespace
}  // namespace shadermend::test
