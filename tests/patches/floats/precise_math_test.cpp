#include "support/arithmetic.hpp"

namespace shadermend::test {
namespace {

template <class T>
class PreciseMathOf : public testing::Test {};
TYPED_TEST_SUITE(PreciseMathOf, Floats, );

TYPED_TEST(PreciseMathOf, KeepsTheOrderOfASum) {
  using T = TypeParam;
  const auto reference = [](T x, T y) -> T { return T(x + y) - x; };
  const double large = 1 / roundings<T>(1).relative;
  for (const Shader& shader : patched_variants<T>("result = (x + y) - x;", "precise-math")) {
    EXPECT_TRUE(computes(shader, reference, random_between<T>(200, large, 4 * large),
                         random_between<T>(200, -4, 4, 2)));
    EXPECT_EQ(count(shader, spv::DecorationNoContraction), 2);
  }
}

// z is minus the rounded product, so a fused operation would give the rounding error and not 0.
template <class T>
void expect_two_roundings(std::string_view body, std::string_view list) {
  const std::vector<T> xs = random_between<T>(200, 1, 30, 1);
  const std::vector<T> ys = random_between<T>(200, 1, 30, 2);
  std::vector<T> zs(xs.size());
  for (std::size_t at = 0; at < xs.size(); ++at) zs[at] = -(xs[at] * ys[at]);
  for (const Shader& shader : patched_variants<T>(body, list)) {
    EXPECT_TRUE(computes(
        shader, [](T, T, T) -> T { return 0; }, xs, ys, zs));
    EXPECT_EQ(count(shader, GLSLstd450Fma), 0);
    EXPECT_EQ(count(shader, spv::DecorationNoContraction), 2);
  }
}

TYPED_TEST(PreciseMathOf, RoundsAProductBeforeItIsAdded) {
  expect_two_roundings<TypeParam>("result = x * y + z;", "precise-math");
}

TYPED_TEST(PreciseMathOf, SplitsFmaIfAsked) {
  expect_two_roundings<TypeParam>("result = fma(x, y, z);", "precise-math:fma=split");
}

TEST(PreciseMath, CoversFmaAndEveryProduct) {
  const Shader shader = compute<Vec2>(
      "mat2 m = outerProduct(x, y) * mat2(x, y) * z.x;\n"
      "result = fma(m * x, y * m, -mod(x / y, z) * dot(x, y));");
  const Shader mended = patched(shader, "precise-math");
  EXPECT_EQ(count(mended, GLSLstd450Fma), 1);
  EXPECT_EQ(count(mended, spv::DecorationNoContraction), 11);
}

TEST(PreciseMath, LeavesWhatIsPreciseAlready) {
  const Shader shader = compute("precise float p = x * y + z; result = p;");
  EXPECT_FALSE(try_patch(shader, "precise-math").changed);
}

Shader with_fast_math() {
  return current_assembly(R"(
    OpCapability Shader
    OpCapability FloatControls2
    OpExtension "SPV_KHR_float_controls2"
    %glsl = OpExtInstImport "GLSL.std.450"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    OpExecutionModeId %main FPFastMathDefault %float %fast
    OpDecorate %product FPFastMathMode NotNaN|NotInf|NSZ
    OpDecorate %fused FPFastMathMode NotNaN|NotInf|NSZ
    %void = OpTypeVoid
    %float = OpTypeFloat 32
    %uint = OpTypeInt 32 0
    %fast = OpConstant %uint 0x30007
    %two = OpConstant %float 2
    %signature = OpTypeFunction %void
    %main = OpFunction %void None %signature
    %entry = OpLabel
    %log = OpExtInst %float %glsl Log %two
    %sine = OpExtInst %float %glsl Sin %log
    %product = OpFMul %float %sine %log
    %fused = OpExtInst %float %glsl Fma %product %log %two
    OpReturn
    OpFunctionEnd)");
}

// Each of these writes precise arithmetic of its own.
TEST(PreciseMath, NewCodeKeepsTheFlagsThatADeviceWithoutNanPreservationRequires) {
  for (const char* list : {"safe-trig", "precise-math:fma=split"}) {
    const Shader mended = patched(with_fast_math(), list, without({Feature::PreserveNan32}));
    EXPECT_GT(count(mended, spv::DecorationFPFastMathMode), 2) << list;
    for (const Words flags : instructions(mended, spv::OpDecorate)) EXPECT_EQ(flags[3], 7) << list;
  }
}

TEST(PreciseMath, ClearsFastMathFlagsWhereNoContractionIsInvalid) {
  const Shader mended = patched(with_fast_math(), "precise-math:fma=split");
  EXPECT_EQ(count(mended, spv::DecorationNoContraction), 0);
  // Three operations, and the copy of the sum, which keeps what the fma promised about its result.
  EXPECT_EQ(count(mended, spv::DecorationFPFastMathMode), 4);
  const Id copy = instructions(mended, spv::OpCopyObject).at(0)[2];
  for (const Words flags : instructions(mended, spv::OpDecorate)) {
    EXPECT_EQ(flags[3], flags[1] == copy ? 7 : 0);
  }
}

}  // namespace
}  // namespace shadermend::test
