// Samplers, images and builtin inputs in a library's functions, for `rewrite` and `emulate`.
#include <fmt/core.h>

#include <set>

#include "base/text.hpp"
#include "patches/functions/image_builtins.hpp"
#include "patches/functions/libraries.hpp"

namespace shadermend::test {
namespace {

class LibraryInputs : public WithLibraries {
 protected:
  // The textures at binding 0 have reds of 1, 2 and 3, and of 10, 20 and 30, by level.
  static Picture draw_textured(const Shader& shader, std::size_t textures = 1) {
    Draw work;
    work.resources.textures = {gpu::mip_levels(0, {{1}, {2}, {3}}),
                               gpu::mip_levels(0, {{10}, {20}, {30}})};
    work.resources.textures.resize(textures);
    return draw({shader}, work);
  }
};

TEST_F(LibraryInputs, ASamplerGoesThroughTheShadersFunctionsAndTheLibrarys) {
  const std::string list = emulations(R"(
    vec4 level(sampler2D s, int n) { return texelFetch(s, ivec2(0), n); }
    vec4 emulate_texture(sampler2D s, vec2 p) {
      return level(s, 1) + textureLod(s, p, 2) * 10 + textureSize(s, 0).x * 100;
    })");
  for (const Word version : kVersions) {
    const Shader shader =
        patched(fragment("color = look(tex);",
                         {"vec4 look(sampler2D s) { return texture(s, uv); }", version}),
                list);
    EXPECT_EQ(count(shader, spv::OpImageSampleImplicitLod), 0);
    EXPECT_EQ(draw_textured(shader).at(1, 1)[0], 432);
  }
}

TEST_F(LibraryInputs, AnElementOfAnArrayOfSamplersIsOneValue) {
  const std::string list = rule("vec4 NAME(sampler2D s, vec2 p)",
                                "textureLod(s, p, 0) + textureLod(s, p, 1)", "textureLod(s, p, 2)");
  const auto with = [&](std::string_view second) {
    return try_patch(
        fragment(fmt::format("color = textureLod(maps[1], uv, 0) + textureLod(maps[{}], uv, 1);",
                             second),
                 {"layout(binding = 0) uniform sampler2D maps[2];"}),
        list);
  };
  EXPECT_EQ(draw_textured(with("1"), 2).at(0, 0)[0], 30);
  EXPECT_FALSE(with("0").changed);
}

TEST_F(LibraryInputs, SeparateSamplersStayNonUniform) {
  const Shader plain = fragment(
      "color = texture(nonuniformEXT(sampler2D(maps[nonuniformEXT(int(uv.x))], how)), uv);",
      {"layout(binding = 0) uniform texture2D maps[4]; layout(binding = 1) uniform sampler how;"});
  for (const std::string& list :
       {rule("vec4 NAME(sampler2D s, vec2 p)", "texture(s, p)",
             "textureLod(s, p, textureQueryLevels(s))"),
        rule("vec4 NAME(texture2D t, sampler s, vec2 p)", "texture(sampler2D(t, s), p)",
             "textureLod(sampler2D(t, s), p, textureQueryLevels(t))")}) {
    const Shader shader = patched(plain, list);
    Module module(shader.words, scan(shader.words));
    for (const spv::Op op : {spv::OpImageSampleExplicitLod, spv::OpImageQueryLevels}) {
      EXPECT_TRUE(module.decoration(module.find({op}).at(0).word(3), spv::DecorationNonUniform));
    }
  }
}

TEST_F(LibraryInputs, AStorageImageKeepsItsFormat) {
  const Shader shader = patched(compute("result = imageLoad(image, ivec2(x, 0)).x;",
                                        {"layout(binding = 5, rgba32f) uniform image2D image;"}),
                                emulations("vec4 emulate_imageLoad(image2D s, ivec2 p) { return "
                                           "imageLoad(s, min(p, imageSize(s) - 1)); }"));
  EXPECT_EQ(count(shader, spv::CapabilityStorageImageReadWithoutFormat), 0);
  const gpu::Resources left = dispatch(
      shader, {{.buffers = {gpu::storage(0, std::vector<float>(8)),
                            gpu::storage(1, std::vector<float>(8, 9))},
                .textures = {{5, 2, {{{1}, {2}, {3}, {4}}}, gpu::Texture::Kind::Storage}}}});
  EXPECT_EQ(gpu::values_of<float>(left.buffers[0].bytes)[0], 2);
}

TEST_F(LibraryInputs, AFunctionIsNotGivenAnImageThatItCannotRead) {
  const std::string list =
      emulations("ivec2 emulate_imageSize(image2D s) { return ivec2(imageLoad(s, ivec2(0))); }");
  const auto with = [&](const std::string& declaration) {
    return try_patch(
        compute("result = imageLoad(first, imageSize(second)).x;",
                {"layout(binding = 5, rgba32f) uniform image2D first;" + declaration + "second;"}),
        list);
  };
  EXPECT_EQ(with("layout(binding = 6, rgba32f) uniform image2D ").sites(), 1);
  for (const char* declaration : {"layout(binding = 6) writeonly uniform image2D ",
                                  "layout(binding = 6, rgba32f) writeonly uniform image2D "}) {
    EXPECT_TRUE(contains(with(declaration).declined(), "could read an image")) << declaration;
  }
}

TEST_F(LibraryInputs, EachImageBuiltinReplacesItsOwnUseAndNoOther) {
  // The result, the name and the parameters.
  const std::vector<std::vector<std::string>> overloads{
      {"vec4", "texture", "sampler2D", "vec2"},
      {"vec4", "texture", "sampler2D", "vec2", "float"},
      {"ivec4", "texture", "isampler2D", "vec2"},
      {"vec4", "texture", "sampler2DArray", "vec3"},
      {"vec4", "texture", "samplerCube", "vec3"},
      {"float", "texture", "sampler2DShadow", "vec3"},
      {"float", "texture", "samplerCubeArrayShadow", "vec4", "float"},
      {"vec4", "textureOffset", "sampler2D", "vec2", "const ivec2"},
      {"vec4", "textureOffset", "sampler2D", "vec2", "const ivec2", "float"},
      {"vec4", "textureLod", "sampler1D", "float", "float"},
      {"float", "textureLodOffset", "sampler2DShadow", "vec3", "float", "const ivec2"},
      {"vec4", "textureGrad", "sampler3D", "vec3", "vec3", "vec3"},
      {"vec4", "textureGradOffset", "sampler2DArray", "vec3", "vec2", "vec2", "const ivec2"},
      {"vec4", "textureProj", "sampler2D", "vec3"},
      {"vec4", "textureProjLod", "sampler2D", "vec3", "float"},
      {"vec4", "textureProjGrad", "sampler2D", "vec3", "vec2", "vec2"},
      {"vec4", "textureGather", "sampler2D", "vec2"},
      {"vec4", "textureGather", "sampler2D", "vec2", "const int"},
      {"vec4", "textureGather", "sampler2DShadow", "vec2", "float"},
      {"vec4", "textureGatherOffset", "sampler2D", "vec2", "const ivec2", "const int"},
      {"vec4", "texelFetch", "texture2D", "ivec2", "int"},
      {"vec4", "texelFetch", "sampler2DMS", "ivec2", "int"},
      {"uvec4", "texelFetch", "usamplerBuffer", "int"},
      {"vec4", "texelFetchOffset", "sampler2D", "ivec2", "int", "const ivec2"},
      {"ivec3", "textureSize", "samplerCubeArray", "int"},
      {"ivec2", "textureSize", "sampler2DMS"},
      {"vec2", "textureQueryLod", "sampler2DArray", "vec2"},
      {"int", "textureQueryLevels", "sampler2D"},
      {"int", "textureSamples", "sampler2DMS"},
      {"vec4", "imageLoad", "imageCubeArray", "ivec3"},
      {"vec4", "imageLoad", "image2DMS", "ivec2", "int"},
      {"ivec2", "imageSize", "image2D"},
      {"int", "imageSamples", "image2DMS"}};
  std::string library;
  std::string uses;
  std::set<std::string_view> names;
  for (const auto& words : overloads) {
    std::vector<std::string> parameters;
    std::vector<std::string> arguments;
    for (const std::string& type : std::span(words).subspan(2)) {
      const std::string name(1, static_cast<char>('a' + parameters.size()));
      parameters.push_back(type + " " + name);
      arguments.push_back(type.starts_with("const") ? type.substr(6) + "(1)" : name);
    }
    const std::size_t number = &words - overloads.data();
    library += fmt::format("{0} emulate_{1}({2}) {{ return {0}({3}); }}\n", words[0], words[1],
                           shadermend::joined(parameters), number);
    uses += fmt::format("{} use{}({}) {{ return {}({}); }}\n", words[0], number,
                        shadermend::joined(parameters), words[1], shadermend::joined(arguments));
    names.insert(words[1]);
  }
  EXPECT_EQ(names.size(), image_builtin_names().size());
  const Shader shader = patched(from_words(library_of(uses)), emulations(library));
  EXPECT_EQ(shader.sites(), overloads.size());
  const std::string text = listing(shader);
  std::size_t linked = 0;
  for (std::size_t at = 0; (at = text.find("\"emulate_", at + 1)) != text.npos;) ++linked;
  EXPECT_EQ(linked, overloads.size());
}

TEST_F(LibraryInputs, AFunctionReadsInputsThatTheShaderDoesNot) {
  const std::string list = emulations(
      "float emulate_sqrt(float x) { return gl_FragCoord.y + (gl_HelperInvocation ? 100 : x); }");
  for (const Word version : kVersions) {
    const Picture picture =
        draw({patched(fragment("color = sqrt(vec4(uv.x));", {.version = version}), list)});
    EXPECT_NEAR(picture.at(1, 2)[0], 2.5 + 0.375, 1e-5);
  }
  const Shader counts =
      patched(compute<Word>("result = bitCount(x);"),
              emulations("int emulate_bitCount(uint x) { return int(gl_GlobalInvocationID.x * 10 + "
                         "gl_SubgroupInvocationID % 2); }"));
  EXPECT_EQ(execute(counts, std::vector<Word>(3)), (std::vector<Word>{0, 11, 20}));
  EXPECT_TRUE(
      contains(try_patch(compute("result = sqrt(x);", {.version = kVersion1_0}),
                         emulations("float emulate_sqrt(float x) { return gl_SubgroupSize; }"))
                   .declined(),
               "needs SPIR-V 1.3"));
}

TEST_F(LibraryInputs, HelperInvocationIsFalseOutsideFragmentsAndFollowsDemotion) {
  const std::string list = rule("float NAME(float x)", "sqrt(x)", "gl_HelperInvocation ? 7 : 0");
  EXPECT_EQ(execute(patched(compute("result = sqrt(x);"), list), 4.0F), 0);
  need(Feature::DemoteToHelper);
  const Shader shader =
      patched(fragment("if (uv.x > 0.25) demote; color = vec4(dFdxFine(sqrt(uv.y)));"), list);
  EXPECT_EQ(draw({shader}).at(0, 0)[0], 7);
}

TEST_F(LibraryInputs, APatternNamesAnInputAndOtherPatchesChangeWhatTheReplacementReads) {
  const std::string list = rule("float NAME(float x)", "x - gl_FragCoord.y", "gl_FragCoord.x");
  EXPECT_FALSE(try_patch(fragment("color = vec4(uv.x - gl_FragCoord.x);"), list).changed);
  EXPECT_FALSE(try_patch(fragment("color = vec4(uv.x - uv.y);"), list).changed);
  const Shader plain = fragment("vec4 p = gl_FragCoord; color = vec4(uv.x - p.y);");
  EXPECT_EQ(draw({patched(plain, list)}).at(3, 0)[0], 3.5);
  EXPECT_EQ(draw({patched(plain, list + ",fragcoord-half-pixel:offset=8")}).at(3, 0)[0], 11.5);

  const Shader size = patched(compute<Word>("uint n = gl_SubgroupSize; result = n + n;"),
                              rule("uint NAME()", "gl_SubgroupSize", "500u"));
  EXPECT_EQ(size.sites(), 1);
  EXPECT_EQ(execute<Word>(size, std::vector<Word>{0}), std::vector<Word>{1000});
}

}  // namespace
}  // namespace shadermend::test
