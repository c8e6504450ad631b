#include "support/by_hand.hpp"
#include "support/harness.hpp"

namespace shadermend::test {
namespace {

// The mask and the literals of the only loop.
std::vector<Word> loop_control(const Shader& shader) {
  const Words merge = instructions(shader, spv::OpLoopMerge).at(0);
  return {merge.begin() + 3, merge.end()};
}

Shader loop_with(const std::string& control) {
  return by_hand("OpBranch %loop\n%loop = OpLabel\nOpLoopMerge %end %loop " + control + R"(
    OpBranchConditional %true %end %loop
    %end = OpLabel
    OpReturn)",
                 {.version = "1.4"});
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
