#include "support/by_hand.hpp"
#include "support/harness.hpp"

namespace shadermend::test {
namespace {

constexpr Word kDirt = 0xCDCDCDCD;

TEST(DirtyMemory, FillsEachKindOfMemory) {
  for (const Word version : kVersions) {
    const Shader shader = compute<Vec<Word, 4>, Word>(
        "uint one; S local[2];"
        "result = R(one, floatBitsToUint(local[x].m[1].x), global.a[x + 1], s[x].a[2]);",
        {.declarations = "struct S { mat2 m; uint a[3]; }; S global; shared S s[9];",
         .version = version});
    const Vec<Word, 4> dirt{kDirt, kDirt, kDirt, kDirt};
    EXPECT_EQ((execute<Vec<Word, 4>>(defective(shader, "dirty-memory"), 1U)), dirt);
  }
}

TEST(DirtyMemory, FillsEveryByteOfAWideType) {
  const Shader shader = compute<std::uint64_t>("R v; result = v + x;");
  EXPECT_EQ(execute(defective(shader, "dirty-memory"), std::uint64_t{1}), 0xCDCDCDCDCDCDCDCE);
}

TEST(DirtyMemory, FillsALocalAgainInEachCall) {
  const Shader shader = compute<Word>(
      "f(x); result = f(x);", {.declarations = "uint f(uint k) { uint a[2]; return a[k]++; }"});
  EXPECT_EQ(execute(defective(shader, "dirty-memory"), 1U), kDirt);
}

TEST(DirtyMemory, FillsUndefinedVectorsButNoInitializedVariable) {
  const Shader shader =
      by_hand(R"(
    %dirt = OpCompositeExtract %uint %nothing 1
    %kept = OpLoad %uint %local
    OpStore %in %dirt
    OpStore %out %kept
    OpReturn)",
              {.globals = "%pair = OpTypeVector %uint 2\n%nothing = OpUndef %pair",
               .locals = "%local = OpVariable %in_function Function %5u"});
  EXPECT_EQ(run_on<Word>(defective(shader, "dirty-memory"), {0, 0}), (std::vector<Word>{kDirt, 5}));
}

TEST(DirtyMemory, DoesNotDisturbAShaderThatWritesFirst) {
  const Shader shader = compute<Word>("s[i] = x; barrier(); g = s[7 - i]; result = g;",
                                      {.declarations = "shared uint s[8]; uint g;"});
  const Shader dirty = defective(shader, "dirty-memory");
  EXPECT_TRUE(dirty.changed);
  EXPECT_EQ(execute(dirty, std::vector<Word>{1, 2, 3, 4, 5, 6, 7, 8}),
            (std::vector<Word>{8, 7, 6, 5, 4, 3, 2, 1}));
}

}  // namespace
}  // namespace shadermend::test
