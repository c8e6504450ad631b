#include "spirv/analysis/descriptors.hpp"
#include "support/harness.hpp"

namespace shadermend::test {
namespace {

bool takes_an_image(const Shader& shader) {
  Module module(shader.words, scan(shader.words));
  return std::ranges::any_of(module.find({spv::OpFunctionParameter}), [](Instruction parameter) {
    return descriptor_behind(parameter.type()) != Descriptor::None ||
           descriptor_of(parameter.type()) != Descriptor::None;
  });
}

// The textures hold 1, and then 10 and 100 in an array.
void expect_inlined(const Shader& shader, float expected) {
  EXPECT_TRUE(takes_an_image(shader));
  const Shader mended = patched(shader, "inline-images");
  EXPECT_FALSE(takes_an_image(mended));
  Draw work{.resources = pushed({{1, 0, 0, 0}})};
  work.resources.textures = {gpu::mip_levels(0, {{1}}), gpu::mip_levels(1, {{10}}),
                             gpu::mip_levels(1, {{100}})};
  EXPECT_EQ(draw({mended}, work).at(1, 1)[0], expected);
}

constexpr const char* kImageFunctions = R"(
  layout(binding = 1) uniform sampler2D list[2];
  float red(float scale, sampler2D s) {
    for (int i = 0; i < 3; ++i) if (i == 1) return scale * texture(s, uv).x;
    return 0;
  }
  float both(sampler2D a, sampler2D b) { return red(1, a) + red(2, b); }
  float pick(sampler2D all[2], int i) { return red(1, all[i]); }
  float unused(sampler2D s) { return red(3, s); })";

TEST(InlineImages, ThroughNestedCallsWithDifferentImages) {
  for (const Word version : kVersions) {
    expect_inlined(fragment("color.x = both(tex, list[0]) + both(list[1], tex) + red(1, tex);",
                            {kImageFunctions, version}),
                   21 + 102 + 1);
  }
}

TEST(InlineImages, WithIndicesThatAreKnownAtRunTime) {
  need("shaderSampledImageArrayDynamicIndexing");
  expect_inlined(
      fragment("int i = int(u[0].x); color.x = both(list[i], list[i - 1]) + pick(list, i);",
               {kImageFunctions}),
      120 + 100);
}

TEST(InlineImages, ThatArePassedByValue) {
  expect_inlined(assembly(R"(
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint Fragment %main "main" %color
    OpExecutionMode %main OriginUpperLeft
    OpDecorate %color Location 0
    OpDecorate %tex DescriptorSet 0
    OpDecorate %tex Binding 0
    %void = OpTypeVoid
    %float = OpTypeFloat 32
    %int = OpTypeInt 32 1
    %vec4 = OpTypeVector %float 4
    %ivec2 = OpTypeVector %int 2
    %origin = OpConstantNull %ivec2
    %level = OpConstant %int 0
    %image = OpTypeImage %float 2D 0 0 0 1 Unknown
    %sampled = OpTypeSampledImage %image
    %tex_ptr = OpTypePointer UniformConstant %sampled
    %color_ptr = OpTypePointer Output %vec4
    %tex = OpVariable %tex_ptr UniformConstant
    %color = OpVariable %color_ptr Output
    %main_type = OpTypeFunction %void
    %fetch_type = OpTypeFunction %vec4 %image
    %main = OpFunction %void None %main_type
    %1 = OpLabel
    %both = OpLoad %sampled %tex
    %alone = OpImage %image %both
    %texel = OpFunctionCall %vec4 %fetch %alone
    OpStore %color %texel
    OpReturn
    OpFunctionEnd
    %fetch = OpFunction %vec4 None %fetch_type
    %given = OpFunctionParameter %image
    %2 = OpLabel
    %read = OpImageFetch %vec4 %given %origin Lod %level
    OpReturnValue %read
    OpFunctionEnd)"),
                 1);
}

TEST(InlineImages, LeavesOtherFunctions) {
  const Shader shader =
      fragment("color = at(uv);", {"vec4 at(vec2 p) { return texture(tex, p); }"});
  EXPECT_FALSE(try_patch(shader, "inline-images").changed);
}

}  // namespace
}  // namespace shadermend::test
