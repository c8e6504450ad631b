#include <cmath>

#include "spirv/edit/builtins.hpp"
#include "support/interfaces.hpp"

namespace shadermend::test {
namespace {

constexpr std::string_view kFragcoordCenter = "fragcoord-center";

Vec4 centers(float x, float y) { return {x + 0.5F, y + 0.5F, 0, 1}; }

TEST(FragcoordCenter, MendsCornersAndLeavesDepthAndW) {
  const Shader shader = fragment("color = vec4(gl_FragCoord.x, gl_FragCoord.yzw);");
  const Shader deep = vertex("gl_Position = vec4(corner * 2, 0.5, 2);");
  EXPECT_EQ(draw({deep, defective(shader, "integer-fragcoord")}).at(1, 2)[0], 1);
  EXPECT_TRUE(shows(draw({deep, defective(patched(shader, kFragcoordCenter), "integer-fragcoord")}),
                    [](float x, float y) {
                      return Vec4{x + 0.5F, y + 0.5F, 0.25F, 0.5F};
                    },
                    {1e-6}));
}

TEST(FragcoordCenter, GivesEverySampleItsPixelsCentre) {
  const Shader shader = fragment("color = vec4(gl_FragCoord.xy, gl_SampleID > 99, 1);");
  EXPECT_FALSE(shows(draw_each_sample({shader}, {.samples = 4})[0], centers));
  for (const Picture& picture :
       draw_each_sample({patched(shader, kFragcoordCenter)}, {.samples = 4})) {
    EXPECT_TRUE(shows(picture, centers));
  }
}

TEST(FragcoordCenter, PatchesAModuleThatHasOtherStages) {
  const Shader module = defective(patched(plain_module(), kFragcoordCenter), "integer-fragcoord");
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

// No test driver shades coarsely, so a constant stands in for the builtin that gives the size.
Shader with_fragment_size(CoarseShading coarse, Word width, Word height) {
  Shader shader = patched(fragment("color = vec4(gl_FragCoord.xy, 0, 1);"), kFragcoordCenter,
                          in_pipeline({.coarse_shading = coarse}));
  const bool by_rate = coarse == CoarseShading::ShadingRate;
  Module module(shader.words, scan(shader.words));
  const auto size = [&](Builder& b, const EntryPoint&) {
    if (by_rate) return module.uint((width / 2 * 4) + (height / 2));
    const Value both = b.construct(module.uint_type(2), {module.uint(width), module.uint(height)});
    return b.bitcast(both, module.int_type(2));
  };
  EXPECT_EQ(replace_input(module, {Stage::Fragment},
                          by_rate ? spv::BuiltInShadingRateKHR : spv::BuiltInFragSizeEXT, size),
            1U);
  const std::vector<Word> written = module.write();
  shader.words.assign(written.begin(), written.begin() + kHeaderWords);
  for_each_instruction(written, [&](Words each) {
    const spv::Op op = opcode_of(each[0]);
    if (op == spv::OpExtension || (op == spv::OpCapability && each[1] != spv::CapabilityShader))
      return;
    shader.words.insert(shader.words.end(), each.begin(), each.end());
  });
  return defective(shader, "integer-fragcoord");
}

TEST(FragcoordCenter, GivesAFragmentItsOwnCentreAtEveryShadingRate) {
  for (const auto& size : {std::array{1.F, 1.F}, {2.F, 1.F}, {1.F, 2.F}, {4.F, 2.F}, {2.F, 4.F}}) {
    const Shader shader = with_fragment_size(CoarseShading::ShadingRate, static_cast<Word>(size[0]),
                                             static_cast<Word>(size[1]));
    EXPECT_TRUE(shows(draw({shader}),
                      [&](float x, float y) {
                        return Vec4{x - std::fmod(x, size[0]) + (size[0] / 2),
                                    y - std::fmod(y, size[1]) + (size[1] / 2), 0, 1};
                      }))
        << size[0] << " by " << size[1];
  }
}

TEST(FragcoordCenter, SnapsOnlyWhereADensityMapsFragmentIsOnePixelAcross) {
  for (const auto coarse : {CoarseShading::DensityMap, CoarseShading::ShadingRateImage}) {
    EXPECT_TRUE(shows(draw({with_fragment_size(coarse, 1, 1)}), centers));
    EXPECT_TRUE(shows(draw({with_fragment_size(coarse, 2, 1)}), [](float x, float y) {
      return Vec4{x, y + 0.5F, 0, 1};
    }));
  }
}

TEST(FragcoordCenter, SharesTheShadersOwnShadingRate) {
  const Shader shader = fragment("color = gl_FragCoord * gl_ShadingRateEXT;",
                                 {"#extension GL_EXT_fragment_shading_rate : require"});
  const Shader mended = patched(shader, kFragcoordCenter,
                                in_pipeline({.coarse_shading = CoarseShading::ShadingRate}));
  EXPECT_TRUE(mended.depends_on.has(PipelinePart::CoarseShading));
  EXPECT_EQ(std::ranges::count_if(
                instructions(mended, spv::OpDecorate),
                [](const auto& each) { return each.back() == spv::BuiltInShadingRateKHR; }),
            1);
}

}  // namespace
}  // namespace shadermend::test
