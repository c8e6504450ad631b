#include "support/interfaces.hpp"

namespace shadermend::test {
namespace {

constexpr std::string_view kForceSampleShading = "force-sample-shading";

// Red and green are the place in the pixel. Of four samples, the first is at (0.375, 0.125).
testing::AssertionResult is_shaded_at(const std::vector<Shader>& shaders, float x, float y) {
  return shows(draw_each_sample(shaders, {.samples = 4})[0], everywhere({x, y, 0, 1}), {1e-4});
}

TEST(ForceSampleShading, InterpolatesInputsAtEachSample) {
  need(Feature::SampleRateShading);
  for (const std::string qualifier : {"", "centroid", "noperspective"}) {
    const Shader shader =
        glsl(Stage::Fragment, "layout(location = 0) " + qualifier + R"( in vec2 uv;
      layout(location = 0) out vec4 color;
      void main() { color = vec4(fract(uv * 4), 0, 1); })");
    const Shader forced = patched(shader, kForceSampleShading);
    EXPECT_EQ(count(forced, spv::DecorationCentroid), 0);
    // The centroid of one sample may be that sample.
    EXPECT_TRUE(qualifier == "centroid" || is_shaded_at({shader}, 0.5F, 0.5F)) << qualifier;
    EXPECT_TRUE(is_shaded_at({forced}, 0.375F, 0.125F)) << qualifier;
  }
}

TEST(ForceSampleShading, MovesABlocksMembersButNotTheFlatOnes) {
  need(Feature::SampleRateShading);
  const std::string block = " Block { vec2 place; flat int id; };";
  const Shader forced = patched(
      fragment("color = vec4(fract(place * 4), 0, id);", {"layout(location = 1) in" + block}),
      kForceSampleShading);
  EXPECT_EQ(count(forced, spv::DecorationSample), 1);
  EXPECT_TRUE(
      is_shaded_at({vertex("place = uv; id = 1;", {"layout(location = 1) out" + block}), forced},
                   0.375F, 0.125F));
}

TEST(ForceSampleShading, MovesFragCoordWhereNothingElseIsRead) {
  need(Feature::SampleRateShading);
  for (const char* unread : {"", "layout(location = 0) in vec2 unread;"}) {
    const Shader shader = glsl(Stage::Fragment, R"(
      layout(location = 0) out vec4 color;
      void main() { color = vec4(fract(gl_FragCoord.xy), 0, 1); })",
                               {unread});
    EXPECT_TRUE(is_shaded_at({shader}, 0.5F, 0.5F));
    EXPECT_TRUE(is_shaded_at({patched(shader, kForceSampleShading)}, 0.375F, 0.125F)) << unread;
  }
}

TEST(ForceSampleShading, TheHalfPixelPatchSeesIt) {
  need(Feature::SampleRateShading);
  const Shader shader = patched(fragment("color = vec4(fract(gl_FragCoord.xy), 0, 1);"),
                                "fragcoord-half-pixel,force-sample-shading");
  EXPECT_TRUE(is_shaded_at({defective(shader, "integer-fragcoord")}, 0.375F, 0.125F));
}

TEST(ForceSampleShading, LeavesTheModulesVertexInputs) {
  need(Feature::SampleRateShading);
  for (const Shader& shader : {plain_module(), overlisted_module()}) {
    const Shader module = patched(shader, kForceSampleShading);
    EXPECT_EQ(count(module, spv::DecorationSample), 0);
    EXPECT_EQ(count(module, spv::BuiltInSampleId), 1);
  }
}

TEST(ForceSampleShading, LeavesAShaderWithNothingToMove) {
  for (const char* input :
       {"layout(location = 0) flat in vec4 v;", "layout(location = 0) sample in vec4 v;"}) {
    const Shader shader = try_patch(fragment("color = v;", {input}), kForceSampleShading);
    EXPECT_FALSE(shader.changed);
    EXPECT_EQ(shader.declined(), "");
  }
}

TEST(ForceSampleShading, NeedsTheFeature) {
  const Shader shader = try_patch(fragment("color = uv.xyxy;"), kForceSampleShading,
                                  without({Feature::SampleRateShading}));
  EXPECT_FALSE(shader.changed);
  EXPECT_TRUE(contains(shader.declined(), "sampleRateShading"));
}

}  // namespace
}  // namespace shadermend::test
