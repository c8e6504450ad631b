#include <algorithm>

#include "support/harness.hpp"

namespace shadermend::test {
namespace {

const Context kEveryFeature{Features::all()};

// Whether there is such an instruction, and word `at` of each is decorated.
bool is_marked(const Shader& shader, spv::Op op, std::size_t at) {
  const std::vector<Words> users = instructions(shader, op);
  return !users.empty() && std::ranges::all_of(users, [&](Words user) {
    return std::ranges::any_of(instructions(shader, spv::OpDecorate), [&](Words decoration) {
      return decoration[1] == user[at] && decoration[2] == spv::DecorationNonUniform;
    });
  });
}

Shader indexing(const std::string& declarations, const std::string& body,
                Word version = kVersion1_3) {
  return fragment("int k = int(gl_FragCoord.x);" + body,
                  {.declarations = declarations, .version = version});
}

TEST(Nonuniform, MarksTheOperandThatEachAccessConsumes) {
  struct Case {
    const char* declarations;
    const char* body;
    spv::Op op;
    std::size_t at;
    spv::Capability capability;
  };
  const Case cases[] = {
      {"uniform sampler2D t[4];", "color = texture(t[k], uv);", spv::OpImageSampleImplicitLod, 3,
       spv::CapabilitySampledImageArrayNonUniformIndexing},
      {"uniform sampler2D t[4];", "color = texelFetch(t[k], ivec2(0), 0);", spv::OpImageFetch, 3,
       spv::CapabilitySampledImageArrayNonUniformIndexing},
      {"uniform sampler s[4]; layout(binding = 1) uniform texture2D t;",
       "color = texture(sampler2D(t, s[k]), uv);", spv::OpImageSampleImplicitLod, 3,
       spv::CapabilitySampledImageArrayNonUniformIndexing},
      {"uniform sampler2D t[4]; vec4 f(sampler2D s) { return texture(s, uv); }", "color = f(t[k]);",
       spv::OpImageSampleImplicitLod, 3, spv::CapabilitySampledImageArrayNonUniformIndexing},
      {"layout(r32ui) uniform uimage2D t[4];", "imageAtomicAdd(t[k], ivec2(0), 1);",
       spv::OpAtomicIAdd, 3, spv::CapabilityStorageImageArrayNonUniformIndexing},
      {"buffer B { uint a[]; } b[4];", "color = vec4(b[k].a.length());", spv::OpArrayLength, 3,
       spv::CapabilityStorageBufferArrayNonUniformIndexing},
      {"uniform B { vec4 v; } b[4];", "color = b[k].v;", spv::OpAccessChain, 2,
       spv::CapabilityUniformBufferArrayNonUniformIndexing},
      {"uniform samplerBuffer t[4];", "color = texelFetch(t[k], 0);", spv::OpImageFetch, 3,
       spv::CapabilityUniformTexelBufferArrayNonUniformIndexing},
      {"layout(r32f) uniform imageBuffer t[4];", "imageStore(t[k], 0, vec4(1));", spv::OpImageWrite,
       1, spv::CapabilityStorageTexelBufferArrayNonUniformIndexing},
      {"layout(input_attachment_index = 0) uniform subpassInput t[4];",
       "color = subpassLoad(t[k]);", spv::OpImageRead, 3,
       spv::CapabilityInputAttachmentArrayNonUniformIndexing}};
  for (const Word version : {kVersion1_0, kVersion1_6}) {
    for (const Case& each : cases) {
      const Shader shader =
          fragment(each.body, {.declarations = "layout(location = 1) flat in int k;"
                                               "layout(binding = 0) " +
                                               std::string(each.declarations),
                               .version = version});
      const Shader mended = patched(shader, "nonuniform", kEveryFeature);
      EXPECT_TRUE(is_marked(mended, each.op, each.at)) << each.body;
      EXPECT_EQ(count(mended, each.capability), 1) << each.body;
    }
  }
}

TEST(Nonuniform, GivesEachPixelItsOwnTexture) {
  need(Feature::NonUniformSampledImages);
  const Shader mended = patched(
      indexing("layout(binding = 0) uniform sampler2D t[4];", "color = textureLod(t[k], uv, 0);"),
      "nonuniform");
  Draw work;
  for (const float red : {10.0F, 11.0F, 12.0F, 13.0F}) {
    work.resources.textures.push_back(gpu::mip_levels(0, {{red, 0, 0, 1}}));
  }
  EXPECT_TRUE(shows(draw({mended}, work), [](float x, float) { return Vec4{10 + x, 0, 0, 1}; }));
}

TEST(Nonuniform, GivesEachInvocationItsOwnBuffer) {
  need(Feature::NonUniformStorageBuffers);
  const Shader shader = glsl(Stage::Compute, R"(
    layout(local_size_x = 4) in;
    layout(binding = 0) buffer Part { uint value; } parts[4];
    void main() { parts[gl_LocalInvocationID.x].value += gl_LocalInvocationID.x; })");
  gpu::Dispatch work;
  work.resources.buffers.assign(4, gpu::storage<Word>(0, {10}));
  const gpu::Resources after = dispatch(patched(shader, "nonuniform"), work);
  for (Word k = 0; k < 4; ++k) EXPECT_EQ(gpu::values_of<Word>(after.buffers[k].bytes)[0], 10 + k);
}

TEST(Nonuniform, LeavesConstantIndicesAndArraysInsideABuffer) {
  const Shader shader = indexing(
      "layout(binding = 0) uniform sampler2D t[4]; layout(constant_id = 0) const int n = 1;"
      "layout(binding = 1) buffer B { vec4 a[]; };",
      "color = texture(t[2], uv) + texture(t[n], uv) + a[k];");
  EXPECT_FALSE(try_patch(shader, "nonuniform", kEveryFeature).changed);
}

TEST(Nonuniform, PatchesOnlyTheTypesThatTheDeviceAllows) {
  const Shader shader = indexing(
      "layout(binding = 0) uniform sampler2D t[4]; layout(binding = 1) uniform B { vec4 v; } b[4];",
      "color = texture(t[k], uv) + b[k].v;");
  EXPECT_TRUE(contains(try_patch(shader, "nonuniform", {}).declined(), "ArrayNonUniformIndexing"));

  const Shader half = patched(shader, "nonuniform", {{Feature::NonUniformSampledImages}});
  EXPECT_TRUE(contains(half.remark(), "shaderUniformBufferArrayNonUniformIndexing"));
  EXPECT_TRUE(is_marked(half, spv::OpImageSampleImplicitLod, 3));
  EXPECT_EQ(count(half, spv::CapabilityUniformBufferArrayNonUniformIndexing), 0);

  const Shader whole = patched(half, "nonuniform", kEveryFeature);
  EXPECT_EQ(count(whole, spv::CapabilityUniformBufferArrayNonUniformIndexing), 1);
}

}  // namespace
}  // namespace shadermend::test
