#include "support/interfaces.hpp"

namespace shadermend::test {
namespace {

constexpr std::string_view kPatch = "fragcoord-center";

Vec4 centers(float x, float y) { return {x + 0.5F, y + 0.5F, 0, 1}; }

TEST(FragcoordCenter, MendsCornersAndLeavesDepthAndW) {
  const Shader shader = fragment("color = vec4(gl_FragCoord.x, gl_FragCoord.yzw);");
  const Shader deep = vertex("gl_Position = vec4(corner * 2, 0.5, 2);");
  EXPECT_EQ(draw({deep, defective(shader, "integer-fragcoord")}).at(1, 2)[0], 1);
  EXPECT_TRUE(shows(draw({deep, defective(patched(shader, kPatch), "integer-fragcoord")}),
                    [](float x, float y) {
                      return Vec4{x + 0.5F, y + 0.5F, 0.25F, 0.5F};
                    },
                    {1e-6}));
}

TEST(FragcoordCenter, GivesEverySampleItsPixelsCentre) {
  const Shader shader = fragment("color = vec4(gl_FragCoord.xy, gl_SampleID > 99, 1);");
  EXPECT_FALSE(shows(draw_each_sample({shader}, {.samples = 4})[0], centers));
  for (const Picture& picture : draw_each_sample({patched(shader, kPatch)}, {.samples = 4})) {
    EXPECT_TRUE(shows(picture, centers));
  }
}

TEST(FragcoordCenter, PatchesAModuleThatHasOtherStages) {
  const Shader module = defective(patched(plain_module(), kPatch), "integer-fragcoord");
  EXPECT_TRUE(shows(draw({with_entry(module, "coord")}), centers));
}

TEST(FragcoordCenter, ListsTheInputUnderEveryNameOfTheFunction) {
  const Shader mended = patched(assembly(R"(
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint Fragment %main "main" %coord
    OpEntryPoint Fragment %main "also"
    OpExecutionMode %main OriginUpperLeft
    OpDecorate %coord BuiltIn FragCoord
    %void = OpTypeVoid
    %fn = OpTypeFunction %void
    %float = OpTypeFloat 32
    %vec4 = OpTypeVector %float 4
    %input = OpTypePointer Input %vec4
    %coord = OpVariable %input Input
    %main = OpFunction %void None %fn
    %start = OpLabel
    OpReturn
    OpFunctionEnd)"),
                                "fragcoord-center");
  const auto declarations = instructions(mended, spv::OpEntryPoint);
  EXPECT_EQ(declarations.at(0).back(), declarations.at(1).back());
}

TEST(FragcoordCenter, DeclinesCoarseShading) {
  const Shader shader = fragment("color = gl_FragCoord;");
  EXPECT_TRUE(patched(shader, kPatch).depends_on.has(PipelinePart::CoarseShading));
  EXPECT_TRUE(contains(try_patch(shader, kPatch, in_pipeline({.coarse_shading = true})).declined(),
                       "coarse shading"));
}

}  // namespace
}  // namespace shadermend::test
