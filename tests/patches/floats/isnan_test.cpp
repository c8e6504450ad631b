#include <bit>

#include "support/harness.hpp"

namespace shadermend::test {
namespace {

template <class T>
void expect_right_answers(const std::vector<T>& extra = {}) {
  const std::vector<T> values = joined(edges_and_random<T>(), extra);
  const auto reference = [](T x) -> Word {
    const auto wide = static_cast<double>(x);
    return std::isnan(wide) ? 1 : std::isinf(wide) ? 2 : 0;
  };
  for (const std::size_t components : {1, 3}) {
    const Shader shader =
        compute<Word, T>("result = R(isnan(x)) + 2 * R(isinf(x));", {.components = components});
    const Shader mended = patched(shader, "isnan");
    EXPECT_EQ(mended.sites("isnan"), 2);
    EXPECT_EQ(count(mended, spv::OpIsNan) + count(mended, spv::OpIsInf), 0);
    EXPECT_EQ(count(mended, spv::CapabilityInt64) + count(mended, spv::CapabilityInt16),
              count(shader, spv::CapabilityInt64) + count(shader, spv::CapabilityInt16));
    EXPECT_FALSE(computes(defective(shader, "folded-isnan"), reference, values));
    EXPECT_TRUE(computes(defective(mended, "folded-isnan"), reference, values));
  }
}

TEST(Isnan, TestsHalves) { expect_right_answers<Half>(); }

TEST(Isnan, TestsFloats) {
  expect_right_answers<float>({std::bit_cast<float>(0x7F800001), std::bit_cast<float>(~0U)});
}

TEST(Isnan, TestsDoublesWhoseOnlyMantissaBitIsInTheLowWord) {
  expect_right_answers<double>({std::bit_cast<double>(0x7FF0000000000001),
                                std::bit_cast<double>(0xFFF0000080000000),
                                std::bit_cast<double>(0x7FEFFFFFFFFFFFFF)});
}

TEST(Isnan, RecognisesComparisonsOfAValueWithItself) {
  for (const bool optimize : {false, true}) {
    for (const char* body : {"result = R(x != x);", "result = x == x ? 0 : 1;",
                             "vec2 v = vec2(1, x); result = R(v.y != v.y);",
                             "vec3 v = vec3(1, x, 2); result = R(any(notEqual(v.xy, v.xy)));",
                             "float a[2] = {x, x}; uint k = i & 1; result = R(a[k] != a[k]);"}) {
      const Shader shader = compute<Word, float>(body, {.optimize = optimize});
      const Shader mended = defective(patched(shader, "isnan"), "folded-isnan");
      const std::vector values{kNan, kInf, 1.0F};
      EXPECT_EQ(execute<Word>(mended, values), (std::vector<Word>{1, 0, 0})) << body;
      EXPECT_EQ(execute<Word>(defective(shader, "folded-isnan"), kNan), 0) << body;
    }
  }
}

TEST(Isnan, LeavesOtherComparisons) {
  for (const char* body :
       {"result = R(x != y);", "result = R(x == 0.0);",
        "vec2 v = vec2(x, y); result = R(v.x != v.y);", "float v = x; result = R(v != (v += y));",
        "float v = x; result = R(v++ == v);"}) {
    EXPECT_FALSE(try_patch(compute<Word, float>(body), "isnan").changed) << body;
  }
}

TEST(Isnan, SeesTheNanThatArithmeticMakes) {
  need(Feature::PreserveNan32);
  const Shader shader = compute<Word, float>("result = R(isnan(x - x));");
  const Shader mended = patched(shader, "isnan");
  EXPECT_EQ(execute<Word>(mended, std::vector{kInf, 1.0F}), (std::vector<Word>{1, 0}));
  EXPECT_EQ(count(mended, spv::ExecutionModeSignedZeroInfNanPreserve), 1);

  const Shader bits_only = patched(shader, "isnan:preserve=false");
  EXPECT_EQ(count(bits_only, spv::DecorationNoContraction), 0);
  if (stack() == "system" || stack() == "current") {
    EXPECT_EQ(execute<Word>(shader, kInf), 0);
    EXPECT_EQ(execute<Word>(bits_only, kInf), 0);
  }
}

TEST(Isnan, KeepsRelaxedPrecisionOffTheBits) {
  const Shader shader = glsl(Stage::Fragment, R"(#version 310 es
    precision mediump float;
    layout(location = 0) in vec2 uv;
    layout(location = 0) out vec4 color;
    void main() { color = vec4(isnan(uv.x)); })");
  const Shader mended = patched(shader, "isnan");
  const Id bits = instructions(mended, spv::OpBitwiseAnd).at(0)[2];
  for (const Words decoration : instructions(mended, spv::OpDecorate))
    EXPECT_NE(decoration[1], bits);
  EXPECT_EQ(count(mended, spv::DecorationRelaxedPrecision),
            count(shader, spv::DecorationRelaxedPrecision));
}

}  // namespace
}  // namespace shadermend::test
