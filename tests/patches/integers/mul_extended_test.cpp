#include "support/arithmetic.hpp"

namespace shadermend::test {
namespace {

template <class T>
T high_word(T x, T y) {
  __extension__ using Wide = std::conditional_t<std::is_signed_v<T>, __int128, unsigned __int128>;
  return static_cast<T>(Wide{x} * Wide{y} >> sizeof(T) * 8);
}

// The opcode multiplies as `Meant`, whatever the sign of the shader's type `T`.
template <class Meant, class T>
void expect_products(std::size_t components) {
  const spv::Op op = std::is_signed_v<Meant> ? spv::OpSMulExtended : spv::OpUMulExtended;
  const Source source{.declarations = "struct Product { T low; T high; };\n" +
                                      instruction_as(op, "Product multiply(T a, T b)"),
                      .components = components};
  const Shader shader =
      patched(compute<T>("Product p = multiply(x, y); result = p.low & ~z | p.high & z;", source),
              "mul-extended");
  EXPECT_EQ(count(shader, op), 0);
  EXPECT_EQ(count(shader, spv::CapabilityInt64), sizeof(T) == 8);

  const auto [xs, ys] = edge_and_random_pairs<T>(2000);
  const auto half = [](T x, T y, T wants_high) {
    return wants_high != 0 ? static_cast<T>(high_word<Meant>(x, y))
                           : static_cast<T>(std::uint64_t(x) * std::uint64_t(y));
  };
  for (const int wants_high : {0, -1}) {
    EXPECT_TRUE(computes(shader, half, xs, ys, std::vector<T>(xs.size(), T(wants_high))));
  }
}

template <class T>
class MulExtendedOf : public testing::Test {};
TYPED_TEST_SUITE(MulExtendedOf, UnsignedIntegers, );

TYPED_TEST(MulExtendedOf, UnsignedFactors) {
  expect_products<TypeParam, TypeParam>(1);
  expect_products<TypeParam, TypeParam>(3);
}

TYPED_TEST(MulExtendedOf, SignedFactors) {
  using Signed = std::make_signed_t<TypeParam>;
  expect_products<Signed, Signed>(1);
  expect_products<Signed, Signed>(4);
}

TEST(MulExtended, TakesTheSignFromTheOpcode) { expect_products<std::int32_t, Word>(2); }

template <class T>
void expect_mended(const std::string& builtin) {
  const Shader shader = compute<T>("T low; " + builtin + "(x, y, result, low);");
  const auto [xs, ys] = edge_and_random_pairs<T>();
  const auto zero = [](T, T) { return T{0}; };
  EXPECT_TRUE(computes(defective(shader, "no-mul-high"), zero, xs, ys));
  EXPECT_TRUE(
      computes(defective(patched(shader, "mul-extended"), "no-mul-high"), high_word<T>, xs, ys));
}

TEST(MulExtended, MendsADriverWithoutTheHighWord) {
  expect_mended<Word>("umulExtended");
  expect_mended<std::int32_t>("imulExtended");
}

TEST(NoMulHigh, KeepsTheLowWord) {
  const Shader shader =
      compute<Word>("T high; umulExtended(x, y, high, result);", {.components = 2});
  const auto [xs, ys] = edge_and_random_pairs<Word>();
  EXPECT_TRUE(computes(defective(shader, "no-mul-high"), std::multiplies<Word>(), xs, ys));
}

}  // namespace
}  // namespace shadermend::test
