#include "support/harness.hpp"

namespace shadermend::test {
namespace {

class OnlySize32 final : public PipelineState::Host {
 public:
  std::string_view refusal(HostAction, Word) const override { return {}; }
  std::string_view subgroup_size_refusal(Word size) const override {
    return size == 32 ? "" : "only 32 fits";
  }
};

TEST(SubgroupSize, ReportChangesWhatTheShaderReadsAndNothingElse) {
  const Shader shader = compute<Word>("result = x == 0 ? gl_SubgroupSize : subgroupAdd(x);");
  const Shader changed = patched(shader, "subgroup-size:report=128");
  EXPECT_NE(execute(shader, Word{0}), 128);
  EXPECT_EQ(execute(changed, Word{0}), 128);
  EXPECT_EQ(execute(changed, Word{1}), execute(shader, Word{1}));
  EXPECT_EQ(count(changed, spv::BuiltInSubgroupSize), 0);
  EXPECT_EQ(changed.requirements.subgroup_size, 0);
}

TEST(SubgroupSize, ReportReachesAFragmentShader) {
  for (const Word version : {kVersion1_3, kVersion1_6}) {
    const Shader shader = fragment("color = vec4(gl_SubgroupSize);", {{}, version});
    EXPECT_EQ(shade(patched(shader, "subgroup-size:report=128"))[0], 128);
  }
}

TEST(SubgroupSize, SizeIsRequiredOfTheLayerAndChangesNoCode) {
  const OnlySize32 sizes;
  const Context context = in_pipeline({.host = &sizes});
  const Shader shader = compute("result = x;");
  const Shader granted = try_patch(shader, "subgroup-size:size=32", context);
  EXPECT_EQ(granted.requirements.subgroup_size, 32);
  EXPECT_EQ(granted.words, shader.words);

  const Shader refused = try_patch(shader, "subgroup-size:size=64", context);
  EXPECT_EQ(refused.requirements.subgroup_size, 0);
  EXPECT_EQ(refused.declined(), "only 32 fits");
  EXPECT_EQ(try_patch(vertex(), "subgroup-size:size=32", context).requirements.subgroup_size, 0);
}

TEST(SubgroupSize, SizeIsStillRequiredForAModuleThatWasPatchedBefore) {
  const OnlySize32 sizes;
  const Context context = in_pipeline({.host = &sizes});
  constexpr std::string_view kBoth = "subgroup-size:size=32:report=64";
  const Shader once = patched(compute<Word>("result = x + gl_SubgroupSize;"), kBoth, context);
  EXPECT_EQ(try_patch(once, kBoth, context).requirements.subgroup_size, 32);
}

TEST(SubgroupSize, SizeWaitsForAPipeline) {
  const Shader shader = try_patch(compute("result = x;"), "subgroup-size:size=32");
  EXPECT_TRUE(contains(shader.declined(), "only the layer"));
  EXPECT_TRUE(shader.depends_on.has(PipelinePart::SubgroupSize));
}

TEST(SubgroupSize, NeedsAPowerOfTwo) {
  EXPECT_TRUE(contains(list_errors("subgroup-size"), "size=N or report=N"));
  EXPECT_TRUE(contains(list_errors("subgroup-size:size=24"), "power of two"));
  EXPECT_TRUE(contains(list_errors("subgroup-size:report=256"), "128"));
}

}  // namespace
}  // namespace shadermend::test
