#include "support/by_hand.hpp"
#include "support/harness.hpp"

namespace shadermend::test {
namespace {

// As a translator would write it. New validators reject that, so the opcodes are changed here.
Shader with_plain_composites(Shader shader) {
  for (const Words composite : instructions(shader, spv::OpSpecConstantComposite)) {
    shader.words[composite.data() - shader.words.data()] ^=
        Word{spv::OpSpecConstantComposite} ^ spv::OpConstantComposite;
  }
  return shader;
}

TEST(SpecComposites, EachValueReachesNestedComposites) {
  const Shader original =
      by_hand("%got = OpCompositeExtract %uint %pairs 1 0\nOpStore %out %got\nOpReturn",
              {.decorations = "OpDecorate %k SpecId 0", .globals = R"(
    %k = OpSpecConstant %uint 7
    %pair = OpTypeVector %uint 2
    %two_pairs = OpTypeArray %pair %2u
    %plain = OpConstantComposite %pair %4u %5u
    %mixed = OpSpecConstantComposite %pair %k %1u
    %pairs = OpSpecConstantComposite %two_pairs %plain %mixed)"});
  const Shader translated = with_plain_composites(original);
  ASSERT_EQ(count(translated, spv::OpConstantComposite), 3U);
  Shader mended = patched(translated, "spec-composites");
  EXPECT_EQ(count(mended, spv::OpConstantComposite), 1U);
  EXPECT_EQ(run_on<Word>(mended, {0, 0})[1], 7U);
  mended.constants = {{0, 8}};
  EXPECT_EQ(run_on<Word>(mended, {0, 0})[1], 8U);
  EXPECT_FALSE(try_patch(original, "spec-composites").changed);
}

}  // namespace
}  // namespace shadermend::test
