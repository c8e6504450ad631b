#include "support/validators.hpp"

#include "support/harness.hpp"

namespace shadermend::test {
namespace {

TEST(Validators, BlameTheOutputOnlyIfTheInputWasValid) {
  const std::vector<Word> valid = vertex().words;
  const std::vector<Word> cut(valid.begin(), valid.end() - 1);
  EXPECT_FALSE(newly_invalid(valid, valid));
  EXPECT_TRUE(newly_invalid(valid, cut));
  EXPECT_FALSE(newly_invalid(cut, cut));
}

TEST(Validators, TheCurrentStackKnowsNewerInstructions) {
  const std::string text = R"(
    OpCapability Shader
    OpExtension "SPV_KHR_maximal_reconvergence"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    OpExecutionMode %main MaximallyReconvergesKHR
    %void = OpTypeVoid
    %type = OpTypeFunction %void
    %main = OpFunction %void None %type
    %label = OpLabel
    OpReturn
    OpFunctionEnd)";
  const std::vector<Word> valid = current_assembly(text).words;
  const std::vector<Word> cut(valid.begin(), valid.end() - 1);
  EXPECT_TRUE(contains(newly_invalid(valid, cut).value_or(""), "OpFunctionEnd"));
}

}  // namespace
}  // namespace shadermend::test
