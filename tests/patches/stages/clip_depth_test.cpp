#include "support/interfaces.hpp"
#include "support/with_layer.hpp"

namespace shadermend::test {
namespace {

constexpr std::string_view kClipDepth = "clip-depth";
constexpr Tolerance kDepthTolerance{1e-6};

Shader show_depth() { return fragment("color = vec4(gl_FragCoord.zw, 0, 1);"); }

using ClipDepthIn = LastStageTest;
INSTANTIATE_TEST_SUITE_P(, ClipDepthIn, last_stages(), stage_test_name);

TEST_P(ClipDepthIn, BringsTheNearHalfIntoView) {
  const Shader shader = last_stage("OUT(gl_Position) = vec4(XY * 2, -1, 2);");
  EXPECT_EQ(covered(draw_through(shader, show_depth())), 0);
  EXPECT_TRUE(shows(draw_through(patched(shader, kClipDepth), show_depth()),
                    everywhere({0.25F, 0.5F, 0, 1}), kDepthTolerance));
}

TEST_P(ClipDepthIn, HasAnInverse) {
  const Shader shader = last_stage("OUT(gl_Position) = vec4(XY * 4, 3, 4);");
  EXPECT_TRUE(shows(draw_through(patched(shader, "clip-depth:to=gl"), show_depth()),
                    everywhere({0.5F, 0.25F, 0, 1}), kDepthTolerance));
}

TEST_P(ClipDepthIn, TakesZAndWInEitherOrder) {
  for (const std::string stores : {"OUT(gl_Position).z = -1; OUT(gl_Position).w = 2;",
                                   "OUT(gl_Position).w = 2; OUT(gl_Position).z = -1;"}) {
    const Shader shader = last_stage("OUT(gl_Position) = vec4(XY * 2, 7, 9);" + stores);
    EXPECT_TRUE(shows(draw_through(patched(shader, kClipDepth), show_depth()),
                      everywhere({0.25F, 0.5F, 0, 1}), kDepthTolerance))
        << stores;
  }
}

TEST(ClipDepth, ConvertsAPlainVariableOnceForEachEntryPoint) {
  const std::vector<Vec4> near{{-1, -1, -0.5F, 1}, {3, -1, -0.5F, 1}, {-1, 3, -0.5F, 1}};
  const Shader module = patched(plain_module(), kClipDepth);
  for (const char* entry : {"first", "second"}) {
    EXPECT_FLOAT_EQ(draw_plain(module, entry, near).at(1, 1)[2], 0.25F);
  }
}

TEST(ClipDepth, TheLayerConvertsOnlyTheLastStage) {
  const WithLayer layer(Environment{{"SHADERMEND_PATCHES", "clip-depth,flip-y"}});
  EXPECT_TRUE(shows(draw({vertex("gl_Position.z = -0.5;"), tess_control(), tess_evaluation(),
                          geometry(), show_depth()}),
                    everywhere({0.25F, 1, 0, 1}), kDepthTolerance));
}

TEST(ClipDepth, LeavesAPipelineThatHasOpenGLsRange) {
  const Shader shader = try_patch(vertex(), kClipDepth, in_pipeline({.negative_one_to_one = true}));
  EXPECT_FALSE(shader.changed);
  EXPECT_TRUE(contains(shader.remark(), "negativeOneToOne"));
  EXPECT_TRUE(patched(vertex(), kClipDepth).depends_on.has(PipelinePart::DepthRange));
}

TEST(ClipDepth, DeclinesTransformFeedback) {
  const Shader shader = vertex(
      {}, {"layout(xfb_buffer = 0, xfb_offset = 0) out gl_PerVertex { vec4 gl_Position; };"});
  EXPECT_TRUE(contains(try_patch(shader, kClipDepth).declined(), "transform feedback"));
}

TEST(ClipDepth, ConvertsAPositionThatTransformFeedbackLeavesAlone) {
  const Shader shader =
      vertex("captured = gl_Position;",
             {"layout(location = 7, xfb_buffer = 0, xfb_offset = 0) out vec4 captured;"});
  EXPECT_EQ(patched(shader, kClipDepth).sites(), 1U);
}

TEST(ClipDepth, DeclinesAMeshShaderThatPicksAComponentAtRunTime) {
  const Shader shader = mesh("gl_MeshVerticesEXT[i].gl_Position[i] = 1;");
  EXPECT_TRUE(contains(try_patch(shader, kClipDepth).declined(), "at run time"));
}

TEST(ClipDepth, NamesItsRanges) {
  EXPECT_TRUE(contains(list_errors("clip-depth:to=metal"), "vulkan"));
}

}  // namespace
}  // namespace shadermend::test
