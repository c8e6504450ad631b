#include "support/arithmetic.hpp"

namespace shadermend::test {
namespace {

template <class To>
To saturated(double x) {
  using Limits = std::numeric_limits<To>;
  if (std::isnan(x)) return 0;
  if (x >= std::ldexp(1, Limits::digits)) return Limits::max();
  return x <= static_cast<double>(Limits::min()) ? Limits::min() : static_cast<To>(x);
}

template <class To, class From>
void expect_saturated(std::size_t components) {
  std::vector<From> xs = edges_and_random<From>();
  const double end = std::ldexp(1, std::numeric_limits<To>::digits);
  const double step = roundings<From>(1).relative;
  for (const double x :
       {end, end - 0.5, end - 1, end + 1, end * (1 - step / 2), end * (1 + step)}) {
    xs.insert(xs.end(), {From(x), From(-x)});
  }
  const Shader shader =
      patched(compute<To, From>("result = R(x);", {.components = components}), "saturate-convert");
  EXPECT_TRUE(computes(
      shader, [](From x) { return saturated<To>(x); }, xs))
      << glsl_name(kTypeOf<From>) << " to " << glsl_name(kTypeOf<To>);
}

template <class Unsigned, class From>
void expect_both_signs() {
  for (const std::size_t components : {1, 3}) {
    expect_saturated<Unsigned, From>(components);
    expect_saturated<std::make_signed_t<Unsigned>, From>(components);
  }
}

template <class T>
class SaturateConvertTo : public testing::Test {};
TYPED_TEST_SUITE(SaturateConvertTo, UnsignedIntegers, );

TYPED_TEST(SaturateConvertTo, FromHalves) { expect_both_signs<TypeParam, Half>(); }
TYPED_TEST(SaturateConvertTo, FromFloats) { expect_both_signs<TypeParam, float>(); }
TYPED_TEST(SaturateConvertTo, FromDoubles) { expect_both_signs<TypeParam, double>(); }

TEST(SaturateConvert, LeavesOnlyTheConstantsThatAreInRange) {
  const Source source{.declarations = instruction_as(spv::OpConvertFToS, "int convert(float a)")};
  const Shader fits = compute<int>("result = x + convert(-2147483648.0);", source);
  EXPECT_FALSE(try_patch(fits, "saturate-convert").changed);
  const Shader beyond = compute<int>("result = x + convert(2147483648.0);", source);
  EXPECT_EQ(execute(patched(beyond, "saturate-convert"), 0), INT32_MAX);
}

}  // namespace
}  // namespace shadermend::test
