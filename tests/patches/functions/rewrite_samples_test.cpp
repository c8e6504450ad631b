// The rules in samples/rewrite, on shaders from glslang, Unity, DXVK and vkd3d.
#include <cmath>

#include "pass/patch_list.hpp"
#include "patches/functions/libraries.hpp"
#include "support/corpus.hpp"

namespace shadermend::test {
namespace {

class RewriteSamples : public WithLibraries {
 protected:
  static Shader translated(const std::string& name) {
    return assembly(
        read_file(source_folder() + "/tests/patches/functions/translated/" + name + ".spvasm"));
  }
};

TEST_F(RewriteSamples, PowerMendsWhatDxvkAndVkd3dMakeOfPow) {
  // vkd3d 1.2 copies a whole register over the first power, which leaves u.x in its place.
  for (const auto& [name, red] :
       {std::pair{"power.dxvk", std::pow(2.0F, 2.5F)}, {"power.vkd3d", 3}}) {
    const Shader shader = patched(translated(name), sample("power"));
    EXPECT_EQ(shader.sites(), 2) << name;
    const Picture picture =
        draw({shader}, {.resources = {{gpu::uniform<Vec4>(0, {{3, -2, 3, -4}})}}});
    EXPECT_TRUE(matches(picture.at(0, 0), Vec4{red, 8, 27, 64}, {0, 1e-4})) << name;
  }
}

TEST_F(RewriteSamples, TheOthersMatchWhatDxvkAndVkd3dMake) {
  for (const char* name : {"samples.dxvk", "samples.vkd3d"}) {
    for (const char* library : {"grad_to_bias", "shadow_scale", "negate"}) {
      EXPECT_EQ(patched(translated(name), sample(library)).sites(), 1) << name << " " << library;
    }
  }
  EXPECT_EQ(patched(translated("samples.vkd3d"), sample("fuse")).sites(), 1);
  // Wine's compiler does not allow refactoring, so DXVK makes everything precise.
  EXPECT_TRUE(
      contains(try_patch(translated("samples.dxvk"), sample("fuse")).declined(), "precise"));
}

TEST_F(RewriteSamples, PowerFindsEverySiteInUnitysShaders) {
  const std::string list = sample("power");
  std::size_t sites = 0;
  std::size_t logarithms = 0;
  for (const CorpusModule& module : corpus()) {
    if (!contains(module.name, "unity_webgpu")) continue;
    const Shader shader = from_words(module.words);
    logarithms += count(shader, GLSLstd450Log2);
    const PatchSet set = parse_patch_list(list, ListOf::Patches, read_words).patch_set;
    sites += apply_patches(shader.words, scan(shader.words), set, {}).outcomes.at(0).sites;
  }
  if (logarithms != 57) skip("this corpus has other shaders from Unity");
  // Each of them is part of a power.
  EXPECT_EQ(sites, logarithms);
}

TEST_F(RewriteSamples, ScaledDerivativesBecomeABias) {
  const gpu::Texture levels =
      gpu::mip_levels(0, {{1, 0, 0, 0}, {2, 0, 0, 0}, {3, 0, 0, 0}, {4, 0, 0, 0}, {5, 0, 0, 0}});
  for (const char* body : {"color = textureGrad(tex, uv, dFdx(uv) * u[0].x, u[0].x * dFdy(uv));",
                           "vec2 s = u[0].xx; color = textureGrad(tex, uv, dFdxCoarse(uv) * s, "
                           "dFdyCoarse(uv) * s);"}) {
    const Shader shader = patched(fragment(body), sample("grad_to_bias"));
    EXPECT_EQ(count(shader, spv::OpImageSampleExplicitLod), 0);
    // 16 texels across 4 pixels are level 2.
    for (const auto& [scale, red] : {std::pair{1.0F, 3}, {-2.0F, 4}, {0.25F, 1}}) {
      Draw work{.resources = pushed({{scale}})};
      work.resources.textures = {levels};
      EXPECT_EQ(draw({shader}, work).at(1, 1)[0], red) << scale;
    }
  }
  for (const char* body : {"color = textureGrad(tex, uv, dFdx(uv) * u[0].x, dFdy(uv) * u[0].y);",
                           "color = textureGrad(tex, uv, dFdx(uv) * u[0].xy, dFdy(uv) * u[0].xy);",
                           "color = textureGrad(tex, uv.yx, dFdx(uv) * 2, dFdy(uv) * 2);",
                           "color = textureGrad(tex, uv, dFdy(uv) * 2, dFdx(uv) * 2);"}) {
    EXPECT_FALSE(try_patch(fragment(body), sample("grad_to_bias")).changed) << body;
  }
}

TEST_F(RewriteSamples, TheShadowReferenceIsScaled) {
  const Shader plain = fragment(
      "color = vec4(texture(map, vec3(uv, u[0].x)), textureLod(map, vec3(uv, u[0].x), 0),"
      "texture(map, vec3(uv, u[0].y)), textureLod(map, vec3(uv, u[0].y), 0));",
      {"layout(binding = 0) uniform sampler2DShadow map;"});
  Draw work{.resources = pushed({{0x1p24 * 0.4, 0x1p24 * 0.6}})};
  work.resources.textures = {{0, 1, {{{0.5, 0, 0, 0}}}, gpu::Texture::Kind::Shadow}};
  EXPECT_EQ(draw({plain}, work).at(0, 0), (Vec4{0, 0, 0, 0}));
  EXPECT_EQ(draw({patched(plain, sample("shadow_scale"))}, work).at(0, 0), (Vec4{1, 1, 0, 0}));
}

TEST_F(RewriteSamples, AShufflesLaneIsMasked) {
  const Shader shader =
      patched(compute<int>(
                  "uint lane = (gl_SubgroupInvocationID ^ 1) + 5 * gl_SubgroupSize;"
                  "result = subgroupShuffle(x, lane) + int(subgroupShuffle(vec2(x), lane).y) * 10 +"
                  "int(subgroupShuffle(x > 2, lane)) * 100;",
                  {.declarations = std::string(kSubgroupExtensions)}),
              sample("shuffle_mask"));
  EXPECT_EQ(shader.sites(), 3);
  EXPECT_EQ(count(shader, spv::OpBitwiseAnd), 1);
  EXPECT_EQ(execute(shader, std::vector{1, 2, 3, 4, 5, 6, 7, 8}),
            (std::vector{22, 11, 144, 133, 166, 155, 188, 177}));
}

TEST_F(RewriteSamples, NegationFlipsTheSignBit) {
  const Shader shader =
      patched(compute<Word>("precise vec2 f = -uintBitsToFloat(x); result = floatBitsToUint(f);",
                            {.components = 2}),
              sample("negate"));
  EXPECT_EQ(count(shader, spv::OpFNegate), 0);
  EXPECT_EQ(execute(shader, std::vector<Word>{0, 0x80000000, 0x7FC00001, 0x3F800000}),
            (std::vector<Word>{0x80000000, 0, 0xFFC00001, 0xBF800000}));
}

TEST_F(RewriteSamples, AMultiplyAndAnAddAreFused) {
  const std::pair<std::string_view, float> cases[] = {{"result = z + x * y;", 11},
                                                      {"result = x * y - z;", 1},
                                                      {"result = z - x * y;", -1},
                                                      {"T t = -(x * y); result = t + z;", -1}};
  for (const auto& [body, value] : cases) {
    const Shader shader = patched(compute(body, {.components = 4}), sample("fuse"));
    EXPECT_EQ(count(shader, GLSLstd450Fma), 1) << body;
    EXPECT_EQ(count(shader, spv::OpFAdd) + count(shader, spv::OpFSub), 0) << body;
    EXPECT_EQ(execute(shader, 2.0F, 3.0F, 5.0F), value) << body;
  }
}

}  // namespace
}  // namespace shadermend::test
