#include "pass/host_layout.hpp"
#include "support/interfaces.hpp"

namespace shadermend::test {
namespace {

constexpr std::string_view kFragcoordFlipY = "fragcoord-flip-y:height=4";

TEST(FragcoordFlipY, CountsRowsFromTheBottom) {
  for (const Word version : kVersions) {
    const Shader shader =
        fragment("color = vec4(gl_FragCoord.x, gl_FragCoord.yzw);", {{}, version});
    EXPECT_TRUE(
        shows(draw({patched(shader, "fragcoord-flip-y:height=1080")}), [](float x, float y) {
          return Vec4{x + 0.5F, 1079.5F - y, 0, 1};
        }));
  }
}

TEST(FragcoordFlipY, NegatesOnlyTheYDerivatives) {
  for (const std::string kind : {"", "Fine", "Coarse"}) {
    const Shader shader = fragment("color = vec4(dFdy" + kind + "(uv.yy * vec2(4, 8)), dFdx" +
                                   kind + "(uv.x), dFdy" + kind + "(gl_FragCoord.y));");
    EXPECT_TRUE(
        shows(draw({patched(shader, kFragcoordFlipY)}), everywhere({-1, -2, 0.25F, 1}), {1e-5}))
        << kind;
  }
}

TEST(FragcoordFlipY, NegatesAnInterpolationOffset) {
  const Shader shader =
      fragment("color = vec4((interpolateAtOffset(uv, vec2(0.125, 0.25)) - uv) * 4, 0, 1);");
  const Shader flipped = patched(shader, kFragcoordFlipY);
  EXPECT_EQ(count(flipped, spv::OpFNegate), 1);
  if (!shows(draw({shader}, {.samples = 4}), everywhere({0.125F, 0.25F, 0, 1}), {1e-4})) {
    skip("the driver ignores the offset of interpolateAtOffset");
  }
  EXPECT_TRUE(shows(draw({flipped}, {.samples = 4}), everywhere({0.125F, -0.25F, 0, 1}), {1e-4}));
}

TEST(FragcoordFlipY, KeepsSamplePositionsInStepWithFragCoord) {
  const Shader shader = fragment("color = vec4(gl_SamplePosition, fract(gl_FragCoord.xy));");
  // The first of the four standard positions is (0.375, 0.125).
  EXPECT_TRUE(shows(draw_each_sample({patched(shader, kFragcoordFlipY)}, {.samples = 4})[0],
                    everywhere({0.375F, 0.875F, 0.375F, 0.875F})));
}

TEST(FragcoordFlipY, ComesOnTopOfTheHalfPixel) {
  const Shader shader = patched(fragment("color = gl_FragCoord;"),
                                "fragcoord-half-pixel," + std::string(kFragcoordFlipY));
  EXPECT_TRUE(shows(draw({defective(shader, "integer-fragcoord")}), [](float x, float y) {
    return Vec4{x + 0.5F, 3.5F - y, 0, 1};
  }));
}

Shader beside_compute(const std::string& compute_code) {
  return handwritten({R"(
    OpCapability ComputeDerivativeGroupQuadsNV
    OpExtension "SPV_NV_compute_shader_derivatives")",
                      R"(
    OpEntryPoint Fragment %pixels "pixels"
    OpEntryPoint GLCompute %lanes "lanes"
    OpExecutionMode %pixels OriginUpperLeft
    OpExecutionMode %lanes LocalSize 2 2 1
    OpExecutionMode %lanes DerivativeGroupQuadsNV)",
                      function("slope", "%1 = OpDPdy %float %f1") +
                          function("pixels", "%2 = OpFunctionCall %void %slope") +
                          function("lanes", compute_code)});
}

TEST(FragcoordFlipY, LeavesAComputeShadersDerivatives) {
  EXPECT_EQ(
      count(patched(beside_compute("%3 = OpDPdy %float %f1"), kFragcoordFlipY), spv::OpFNegate), 1);
  EXPECT_TRUE(contains(
      try_patch(beside_compute("%3 = OpFunctionCall %void %slope"), kFragcoordFlipY).declined(),
      "no window"));
}

TEST(FragcoordFlipY, ReadsTheRenderAreaFromTheLayersBlock) {
  const HostLayout layout;
  for (const Word version : kVersions) {
    const Shader shader = glsl(
        Stage::Fragment,
        "layout(location = 0) out vec4 color; void main() { color = vec4(gl_FragCoord.xy, 0, 1); }",
        {.version = version});
    const Shader mended = patched(shader, "fragcoord-flip-y", in_pipeline({.layout = &layout}));
    EXPECT_EQ(mended.requirements.inputs, HostInputs{HostInput::RenderArea});
    const Picture picture =
        draw({mended}, {.resources = {{gpu::uniform(0, std::vector<Word>{0, 0, 0, 720})}}});
    EXPECT_TRUE(shows(picture, [](float x, float y) { return Vec4{x + 0.5F, 719.5F - y, 0, 1}; }));
  }
}

TEST(FragcoordFlipY, NeedsAHeightOfflineOnlyForFragCoord) {
  EXPECT_TRUE(contains(try_patch(fragment("color = gl_FragCoord;"), "fragcoord-flip-y").declined(),
                       "height=N"));
  EXPECT_TRUE(
      patched(fragment("color = vec4(dFdy(uv.y));"), "fragcoord-flip-y").depends_on.empty());
  EXPECT_TRUE(contains(list_errors("fragcoord-flip-y:height=0"), "65536"));
}

}  // namespace
}  // namespace shadermend::test
