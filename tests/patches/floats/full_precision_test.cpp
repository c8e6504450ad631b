#include "support/arithmetic.hpp"

namespace shadermend::test {
namespace {

TEST(FullPrecision, MediumpArithmeticRunsAt32Bits) {
  const auto [xs, ys] =
      all_pairs<float, float>(random_between<float>(20, 100, 9000), {1.0001F, 77.7F});
  for (const Shader& shader : patched_variants<float>(
           "mediump T a = x, b = y; mediump T product = a * b; result = product;",
           "full-precision")) {
    EXPECT_EQ(count(shader, spv::DecorationRelaxedPrecision), 0);
    EXPECT_TRUE(computes(shader, std::multiplies<float>(), xs, ys));
  }
}

TEST(FullPrecision, ReachesMembersParametersAndOutputs) {
  const Shader shader = glsl(Stage::Fragment, R"(#version 310 es
    precision mediump float;
    layout(push_constant) uniform Pushed { vec4 tint; int steps; };
    layout(location = 0) out vec4 color;
    vec4 scaled(vec4 v) { return v * 1000.0; }
    void main() { color = scaled(tint) + float(steps); })");
  const Shader mended = patched(shader, "full-precision");
  EXPECT_EQ(count(mended, spv::DecorationRelaxedPrecision), 0);
  EXPECT_EQ(mended.sites(), count(shader, spv::DecorationRelaxedPrecision));
  EXPECT_EQ(count(mended, spv::DecorationOffset), 2);
  EXPECT_EQ(shade(mended, {{4097, 1, 2, 3}}), (Vec4{4097000, 1000, 2000, 3000}));
}

TEST(FullPrecision, ReachesWhatOtherPatchesCopy) {
  const Shader shader = compute("mediump float a = x; result = sqrt(a);");
  EXPECT_EQ(count(patched(shader, "full-precision,safe-sqrt"), spv::DecorationRelaxedPrecision), 0);
}

}  // namespace
}  // namespace shadermend::test
