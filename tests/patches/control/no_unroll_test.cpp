#include "support/harness.hpp"

namespace shadermend::test {
namespace {

// The mask and the literals of the only loop.
std::vector<Word> loop_control(const Shader& shader) {
  const Words merge = instructions(shader, spv::OpLoopMerge).at(0);
  return {merge.begin() + 3, merge.end()};
}

Shader loop_with(const std::string& control) {
  return assembly(R"(; Version: 1.4
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    %void = OpTypeVoid
    %action = OpTypeFunction %void
    %bool = OpTypeBool
    %false = OpConstantFalse %bool
    %main = OpFunction %void None %action
    %entry = OpLabel
    OpBranch %loop
    %loop = OpLabel
    OpLoopMerge %end %loop )" +
                  control + R"(
    OpBranchConditional %false %loop %end
    %end = OpLabel
    OpReturn
    OpFunctionEnd)");
}

TEST(NoUnroll, MarksEveryLoopAndKeepsItsResult) {
  const Shader shader = compute<Word>(R"(
    result = 0;
    [[unroll]] for (uint a = 0; a < 4; ++a)
      for (uint b = 0; b < 3; ++b) result += x * a + b;)");
  const Shader mended = patched(shader, "no-unroll");
  EXPECT_EQ(mended.sites(), 2);
  for (const Words merge : instructions(mended, spv::OpLoopMerge)) {
    EXPECT_EQ(merge[3], spv::LoopControlDontUnrollMask);
  }
  EXPECT_TRUE(computes(
      mended, [](Word x) { return 18 * x + 12; }, edges_and_random<Word>()));
}

TEST(NoUnroll, ClearsConflictingHintsWithTheirLiterals) {
  const Shader shader =
      loop_with("Unroll|DependencyLength|MaxIterations|PeelCount|PartialCount 7 9 2 3");
  constexpr Word kKept = Word{spv::LoopControlDontUnrollMask} |
                         spv::LoopControlDependencyLengthMask | spv::LoopControlMaxIterationsMask;
  EXPECT_EQ(loop_control(patched(shader, "no-unroll")), (std::vector<Word>{kKept, 7, 9}));
}

TEST(NoUnroll, LeavesALoopThatHasTheHint) {
  EXPECT_FALSE(try_patch(loop_with("DontUnroll"), "no-unroll").changed);
}

}  // namespace
}  // namespace shadermend::test
