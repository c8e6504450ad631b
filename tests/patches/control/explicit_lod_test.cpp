#include "support/harness.hpp"

namespace shadermend::test {
namespace {

constexpr std::string_view kPatch = "explicit-lod";

// Each level's red is a quarter of one more than its number. With `far`, a pixel covers level 2.
float red_of(const Shader& shader, gpu::Texture::Kind kind = gpu::Texture::Kind::Combined) {
  gpu::Texture texture = gpu::mip_levels(0, {{0.25F}, {0.5F}, {0.75F}});
  texture.kind = kind;
  return draw({shader}, {.resources = {.textures = {texture}}}).at(1, 1)[0];
}

Shader sampling(const std::string& expression, const Source& source = {}) {
  return fragment("vec2 far = uv * 4; color = vec4(" + expression + ");", source);
}

TEST(ExplicitLod, ReadsTheFirstLevel) {
  for (const char* sample :
       {"texture(tex, far)", "texture(tex, uv, 2.0)", "textureProj(tex, vec3(far * 2, 2))",
        "textureProjOffset(tex, vec3(far, 1), ivec2(1), 1.0)"}) {
    EXPECT_EQ(red_of(sampling(sample)), 0.75F) << sample;
    EXPECT_EQ(red_of(patched(sampling(sample), kPatch)), 0.25F) << sample;
  }
}

TEST(ExplicitLod, ComparesDepthWithTheFirstLevel) {
  for (const char* sample :
       {"texture(shadow, vec3(far, 0.5))", "textureProj(shadow, vec4(far, 0.5, 1), 1.0)"}) {
    const Shader shader = sampling(sample, {"layout(binding = 0) uniform sampler2DShadow shadow;"});
    EXPECT_EQ(red_of(shader, gpu::Texture::Kind::Shadow), 1) << sample;
    EXPECT_EQ(red_of(patched(shader, kPatch), gpu::Texture::Kind::Shadow), 0) << sample;
  }
}

TEST(ExplicitLod, KeepsAnOffset) {
  const Shader shader = fragment("color = textureOffset(tex, vec2(0.25), ivec2(1, 0), 1.0);");
  const gpu::Texture texture{.size = 2, .levels = {{{1}, {2}, {3}, {4}}, {{9}}}};
  const Shader mended = patched(shader, kPatch);
  EXPECT_EQ(count(mended, spv::OpImageSampleImplicitLod), 0);
  EXPECT_EQ(draw({mended}, {.resources = {.textures = {texture}}}).at(1, 1)[0], 2);
}

TEST(ExplicitLod, AMinimumLevelBecomesTheLevel) {
  const Shader shader = sampling("textureOffsetClampARB(tex, far, ivec2(1), 1.0, 3.0)",
                                 {"#extension GL_ARB_sparse_texture_clamp : require\n"});
  const Shader mended = patched(shader, kPatch);
  const Words sample = instructions(mended, spv::OpImageSampleExplicitLod).at(0);
  ASSERT_EQ(sample.size(), 8);
  EXPECT_EQ(sample[5], spv::ImageOperandsLodMask | Word{spv::ImageOperandsConstOffsetMask});
  EXPECT_EQ(sample[6], instructions(mended, spv::OpExtInst).at(0)[2]);
  EXPECT_EQ(red_of(mended), 0.5F);
}

TEST(ExplicitLod, ChangesSparseSamples) {
  const Shader shader = fragment(R"(
    float lit;
    int codes = sparseTextureARB(tex, uv, color, 1.0) + sparseTextureARB(shadow, uv.xyx, lit);
    color.a = codes + lit;)",
                                 {"#extension GL_ARB_sparse_texture2 : require\n"
                                  "layout(binding = 1) uniform sampler2DShadow shadow;"});
  const Shader mended = patched(shader, kPatch);
  EXPECT_EQ(count(mended, spv::OpImageSparseSampleExplicitLod), 1);
  EXPECT_EQ(count(mended, spv::OpImageSparseSampleDrefExplicitLod), 1);
}

TEST(ExplicitLod, ASparseSampleReadsTheFirstLevelAndKeepsItsResidency) {
  if (stack() == "current") skip("lavapipe crashes on a sparse sample of an ordinary image");
  const std::pair<std::string, gpu::Texture::Kind> cases[] = {
      {"sparseTextureARB(tex, uv * 4, texel)", gpu::Texture::Kind::Combined},
      {"sparseTextureARB(shadow, vec3(uv * 4, 0.5), texel.r)", gpu::Texture::Kind::Shadow}};
  for (const auto& [sample, kind] : cases) {
    const bool is_shadow = kind == gpu::Texture::Kind::Shadow;
    const Shader shader =
        fragment("vec4 texel; int code = " + sample +
                     "; color = vec4(sparseTexelsResidentARB(code) ? texel.r : -1);",
                 {std::string("#extension GL_ARB_sparse_texture2 : require\n") +
                  (is_shadow ? "layout(binding = 0) uniform sampler2DShadow shadow;" : "")});
    EXPECT_EQ(red_of(shader, kind), is_shadow ? 1 : 0.75F) << sample;
    EXPECT_EQ(red_of(patched(shader, kPatch), kind), is_shadow ? 0 : 0.25F) << sample;
  }
}

// Red is a sample that the whole quad takes, and green the one under test.
void expect_green_level(const std::string& code, float green) {
  for (const bool optimize : {false, true}) {
    const Shader shader =
        fragment("color = vec4(texture(tex, uv * 4).r, 0, 0, 0);" + code,
                 {.declarations = "void take() { color.g = texture(tex, uv.yx * 4).r; }",
                  .optimize = optimize});
    const Shader mended = try_patch(shader, "explicit-lod:where=divergent");
    const gpu::Texture texture = gpu::mip_levels(0, {{0.25F}, {0.5F}, {0.75F}});
    Draw work{.resources = pushed({{1, 0, 0, 0}})};
    work.resources.textures = {texture};
    EXPECT_EQ(draw({mended}, work).at(1, 1), (Vec4{0.75F, green, 0, 0})) << code;
  }
}

TEST(ExplicitLod, WhereDivergentKeepsTheOtherSamplesMipmaps) {
  expect_green_level("if (color.r > 0.5) take();", 0.25F);
  expect_green_level("if (uv.x < 0) discard; take();", 0.25F);
  expect_green_level("for (float x = 0; x < uv.x; ++x) take();", 0.25F);
  expect_green_level("if (u[0].x > 0) take();", 0.75F);
  expect_green_level("if (uv.x < 0) color.b = 1; take();", 0.75F);
}

TEST(ExplicitLod, LeavesExplicitLevelsGradientsAndGathers) {
  const Shader shader =
      sampling("textureLod(tex, far, 1) + textureGrad(tex, far, uv, uv) + textureGather(tex, far)");
  EXPECT_FALSE(try_patch(shader, kPatch).changed);
}

}  // namespace
}  // namespace shadermend::test
