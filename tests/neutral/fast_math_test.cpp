#include <map>

#include "support/harness.hpp"

namespace shadermend::test {
namespace {

// The module's default is NotNaN, NotInf and NSZ, from which only the decorated instruction is
// exempt. So must be the code that takes its place.
TEST(FastMath, NewCodeKeepsAnInstructionsOwnFlags) {
  const Shader shader = current_assembly(R"(
    OpCapability Shader
    OpCapability FloatControls2
    OpExtension "SPV_KHR_float_controls2"
    %glsl = OpExtInstImport "GLSL.std.450"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    OpExecutionModeId %main FPFastMathDefault %float %finite
    OpDecorate %power FPFastMathMode AllowRecip
    %void = OpTypeVoid
    %action = OpTypeFunction %void
    %uint = OpTypeInt 32 0
    %float = OpTypeFloat 32
    %finite = OpConstant %uint 7
    %x = OpSpecConstant %float 2
    %main = OpFunction %void None %action
    %entry = OpLabel
    %power = OpExtInst %float %glsl Pow %x %x
    OpReturn
    OpFunctionEnd)");
  const Shader mended = patched(shader, "safe-pow", {kPreserveNanFeatures});
  std::map<Id, Word> flags;
  for (const Words decoration : instructions(mended, spv::OpDecorate)) {
    if (decoration[2] == spv::DecorationFPFastMathMode) flags[decoration[1]] = decoration[3];
  }
  std::size_t checked = 0;
  for (const spv::Op op : {spv::OpExtInst, spv::OpFOrdEqual, spv::OpSelect, spv::OpCopyObject}) {
    for (const Words made : instructions(mended, op)) {
      EXPECT_EQ(flags[made[2]], spv::FPFastMathModeAllowRecipMask) << listing(mended);
      ++checked;
    }
  }
  EXPECT_GE(checked, 4);
}

}  // namespace
}  // namespace shadermend::test
