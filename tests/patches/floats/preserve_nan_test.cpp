#include "support/harness.hpp"

namespace shadermend::test {
namespace {

template <class T>
void expect_nan_from_infinities(Feature feature) {
  need(feature);
  const Shader mended = patched(compute<T>("result = x - x;", {.components = 2}), "preserve-nan");
  EXPECT_TRUE(computes(
      mended, [](T x) -> T { return x - x; }, edge_values<T>()));
  EXPECT_GE(count(mended, spv::ExecutionModeSignedZeroInfNanPreserve), 1);
}

TEST(PreserveNan, InHalves) { expect_nan_from_infinities<Half>(Feature::PreserveNan16); }
TEST(PreserveNan, InFloats) { expect_nan_from_infinities<float>(Feature::PreserveNan32); }
TEST(PreserveNan, InDoubles) { expect_nan_from_infinities<double>(Feature::PreserveNan64); }

TEST(PreserveNan, IsValidInEveryVersion) {
  need(Feature::PreserveNan32);
  for (const Word version : kVersions) {
    const Shader mended = patched(compute("result = x - x;", {.version = version}), "preserve-nan");
    EXPECT_TRUE(std::isnan(execute(mended, kInf)));
  }
}

TEST(PreserveNan, AsksOnlyForTheWidthsThatTheDeviceCanPreserve) {
  const Shader shader = compute<float, double>("result = R(x - x) * 2.0;");
  const Shader mended = patched(shader, "preserve-nan", {{Feature::PreserveNan32}});
  ASSERT_EQ(count(mended, spv::ExecutionModeSignedZeroInfNanPreserve), 1);
  EXPECT_EQ(instructions(mended, spv::OpExecutionMode).back()[3], 32);
  EXPECT_TRUE(contains(mended.remark(), "shaderSignedZeroInfNanPreserveFloat64"));

  const Shader bare = patched(shader, "preserve-nan", {});
  EXPECT_EQ(count(bare, spv::CapabilitySignedZeroInfNanPreserve), 0);
  EXPECT_EQ(count(bare, spv::DecorationNoContraction), 2);
  // Patched offline, it is finished on a device that can do more.
  EXPECT_EQ(count(patched(bare, "preserve-nan", {Features::all()}),
                  spv::ExecutionModeSignedZeroInfNanPreserve),
            2);
}

Shader fast_difference() {
  return current_assembly(R"(
    OpCapability Shader
    OpCapability FloatControls2
    OpExtension "SPV_KHR_float_controls2"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    OpExecutionModeId %main FPFastMathDefault %float %fast
    OpDecorate %difference FPFastMathMode NotNaN|NotInf|NSZ|AllowContract
    %void = OpTypeVoid
    %fn = OpTypeFunction %void
    %float = OpTypeFloat 32
    %uint = OpTypeInt 32 0
    %fast = OpConstant %uint 0x10007
    %one = OpConstant %float 1
    %main = OpFunction %void None %fn
    %1 = OpLabel
    %difference = OpFSub %float %one %one
    %sum = OpFAdd %float %one %one
    OpReturn
    OpFunctionEnd)");
}

TEST(PreserveNan, KeepsTheFastMathFlagsThatADeviceWithoutTheFeatureRequires) {
  for (const char* patch : {"preserve-nan", "precise-math"}) {
    const Shader mended = patched(fast_difference(), patch, without({Feature::PreserveNan32}));
    EXPECT_EQ(count(mended, spv::DecorationFPFastMathMode), 2);
    for (const Words flags : instructions(mended, spv::OpDecorate)) EXPECT_EQ(flags[3], 7);
    for (const Words constant : instructions(mended, spv::OpConstant)) EXPECT_NE(constant[3], 0);
  }
}

TEST(PreserveNan, ClearsFastMathFlagsWhereTheOlderControlsAreInvalid) {
  const Shader mended = patched(fast_difference(), "preserve-nan");
  EXPECT_EQ(count(mended, spv::DecorationNoContraction), 0);
  EXPECT_EQ(count(mended, spv::ExecutionModeSignedZeroInfNanPreserve), 0);
  for (const Words decoration : instructions(mended, spv::OpDecorate)) EXPECT_EQ(decoration[3], 0);
  const Words zero = instructions(mended, spv::OpConstant).back();
  EXPECT_EQ(zero[3], 0);
  EXPECT_EQ(instructions(mended, spv::OpExecutionModeId).at(0)[4], zero[2]);
}

}  // namespace
}  // namespace shadermend::test
