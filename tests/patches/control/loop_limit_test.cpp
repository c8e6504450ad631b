#include <algorithm>

#include "support/by_hand.hpp"
#include "support/harness.hpp"

namespace shadermend::test {
namespace {

// With max=5, with and without OpPhis.
void expect_limited(const char* body, Word (*reference)(Word), const char* declarations = "") {
  const std::vector<Word> counts{0, 1, 2, 4, 5, 6, 7, 100, ~0U};
  for (const bool optimize : {false, true}) {
    const Shader shader = compute<Word>(body, {.declarations = declarations, .optimize = optimize});
    EXPECT_TRUE(computes(patched(shader, "loop-limit:max=5"), reference, counts))
        << body << (optimize ? ", optimised" : "");
  }
}

Word at_most_five(Word x) { return std::min(x, 5U); }

Word limited_result(const Shader& shader, Word x) {
  return run_on<Word>(patched(shader, "loop-limit:max=5"), {x, 99})[1];
}

TEST(LoopLimit, EndsEachKindOfLoop) {
  expect_limited("result = 0; for (uint k = 0; k < x; ++k) ++result;", at_most_five);
  expect_limited("result = 0; while (true) { if (result == x) break; ++result; }", at_most_five);
  expect_limited("result = 0; do { ++result; } while (result < x);",
                 [](Word x) { return std::clamp(x, 1U, 5U); });
  expect_limited("result = 0; for (uint k = 0; k < x; ++k) { if (k == 1) continue; ++result; }",
                 [](Word x) { return at_most_five(x) - (x > 1); });
}

TEST(LoopLimit, CountsFromZeroOnEachEntry) {
  expect_limited("result = 0; for (uint a = 0; a < x; ++a) for (uint b = 0; b < x; ++b) ++result;",
                 [](Word x) { return at_most_five(x) * at_most_five(x); });
  expect_limited(
      "result = f(x) + f(x);", [](Word x) { return 2 * at_most_five(x); },
      "uint f(uint n) { uint k = 0; while (k < n) ++k; return k; }");
}

TEST(LoopLimit, KeepsTheLatestValueThatTheBodyComputed) {
  expect_limited("uint k = 0; while (true) { result = k * 3; if (k == x) break; ++k; }",
                 [](Word x) { return 3 * std::min(x, 4U); });
}

TEST(LoopLimit, DefaultsToAHundredThousand) {
  // Lavapipe ends loops after 65535 iterations itself.
  const Shader mended =
      patched(compute<Word>("result = 0; while (result < x) ++result;"), "loop-limit");
  EXPECT_TRUE(contains(listing(mended), "OpConstant %uint 100000"));
  EXPECT_EQ(execute(mended, 60000U), 60000);
}

TEST(LoopLimit, ReturnsZeroFromALoopThatHadNoEnd) {
  const Shader shader =
      by_hand("%got = OpFunctionCall %uint %search %x\nOpStore %out %got\nOpReturn",
              {.globals = "%unary = OpTypeFunction %uint %uint", .functions = R"(
    %search = OpFunction %uint None %unary
    %wanted = OpFunctionParameter %uint
    %start = OpLabel
    OpBranch %loop
    %loop = OpLabel
    %k = OpPhi %uint %0u %start %next %again
    %next = OpIAdd %uint %k %1u
    %found = OpIEqual %bool %k %wanted
    OpLoopMerge %never %again None
    OpBranchConditional %found %leave %stay
    %leave = OpLabel
    OpReturnValue %next
    %stay = OpLabel
    OpBranch %again
    %again = OpLabel
    OpBranch %loop
    %never = OpLabel
    OpUnreachable
    OpFunctionEnd)"});
  EXPECT_EQ(limited_result(shader, 4), 5);
  EXPECT_EQ(limited_result(shader, 5), 0);
}

// A loop of one block, which counts to x in %next.
std::string counting(const std::string& inside, const std::string& after) {
  return R"(
    OpBranch %loop
    %loop = OpLabel
    %k = OpPhi %uint %0u %entry %next %loop
    %next = OpIAdd %uint %k %1u
    %more = OpULessThan %bool %next %x
    )" + inside +
         R"(
    OpLoopMerge %end %loop MinIterations|MaxIterations 1 1000
    OpBranchConditional %more %loop %end
    %end = OpLabel
    )" + after +
         "\nOpReturn";
}

TEST(LoopLimit, SplitsALoopOfOneBlockAndTakesBackItsPromise) {
  const Shader shader = by_hand(counting("%target = OpAccessChain %in_buffer %data %0u %1u",
                                         "%last = OpPhi %uint %next %loop\nOpStore %target %last"),
                                {.version = "1.4"});
  EXPECT_EQ(limited_result(shader, 3), 3);
  EXPECT_EQ(limited_result(shader, 900), 5);
  EXPECT_TRUE(contains(listing(patched(shader, "loop-limit")), " MaxIterations 1000"));
}

TEST(LoopLimit, LeadsOneLoopsExitStraightIntoTheNext) {
  const Shader shader = by_hand(counting("", R"(
    %sum = OpPhi %uint %next %loop %larger %end
    %larger = OpIAdd %uint %sum %2u
    %goes_on = OpULessThan %bool %larger %x
    OpLoopMerge %last %end None
    OpBranchConditional %goes_on %end %last
    %last = OpLabel
    OpStore %out %larger)"),
                                {.version = "1.4"});
  EXPECT_EQ(limited_result(shader, 3), 5);
  EXPECT_EQ(limited_result(shader, 900), 15);
}

TEST(LoopLimit, DeclinesAValueThatNoVariableCanHold) {
  const Shader shader =
      by_hand(counting("%target = OpSelect %in_buffer %more %in %out", "OpStore %target %next"),
              {.version = "1.4", .capabilities = "OpCapability VariablePointersStorageBuffer"});
  const Shader same = try_patch(shader, "loop-limit");
  EXPECT_FALSE(same.changed);
  EXPECT_TRUE(contains(same.declined(), "cannot be kept in a variable"));
}

TEST(LoopLimit, EndsAFragmentShadersWaitOnNan) {
  const Shader shader =
      fragment("color = vec4(0); for (float t = u[0].x; !(t > 1); t += 0.25) color += vec4(1);");
  const Shader mended = patched(shader, "loop-limit:max=9");
  EXPECT_EQ(shade(mended, {{0.5F}})[0], 3);
  EXPECT_EQ(shade(mended, {{-kInf}})[0], 9);
}

TEST(LoopLimit, LeavesLoopsThatCannotRepeatAndThoseOfOtherPatches) {
  EXPECT_FALSE(try_patch(compute("do { result = x; } while (false);"), "loop-limit").changed);
  const Shader shader =
      compute<Word>("result = s[99] + x;", {.declarations = "shared uint s[100];"});
  const Shader mended = patched(shader, "zero-shared,loop-limit:max=1");
  EXPECT_EQ(mended.sites("loop-limit"), 0);
  EXPECT_EQ(execute(defective(mended, "dirty-memory"), 3U), 3);
}

TEST(LoopLimit, NamesTheRangeOfItsOption) {
  EXPECT_TRUE(contains(list_errors("loop-limit:max=0"), "4294967295"));
}

}  // namespace
}  // namespace shadermend::test
