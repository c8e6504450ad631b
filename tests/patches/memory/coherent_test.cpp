#include "support/by_hand.hpp"
#include "support/harness.hpp"

namespace shadermend::test {
namespace {

const std::string kVulkanModel =
    "#extension GL_KHR_memory_scope_semantics : require\n#pragma use_vulkan_memory_model\n";

// A storage buffer and a storage image, beside a uniform buffer and a texture.
Shader mixing(const std::string& declarations, Word version) {
  return glsl(Stage::Compute, R"(
    layout(binding = 0) buffer Data { vec4 data; };
    layout(binding = 1) uniform Fixed { vec4 factor; };
    layout(binding = 2, rgba32f) uniform image2D image;
    layout(binding = 3) uniform sampler2D tex;
    void main() {
      data = data * factor + imageLoad(image, ivec2(0));
      imageStore(image, ivec2(0), textureLod(tex, vec2(0), 0));
    })",
              {.declarations = declarations, .version = version});
}

void expect_mixed(const Shader& shader) {
  const gpu::Resources after = dispatch(
      shader, {{{gpu::storage<float>(0, {1, 2, 3, 4}), gpu::uniform<float>(1, {2, 2, 2, 2})},
                {{2, 1, {{{10, 20, 30, 40}}}, gpu::Texture::Kind::Storage},
                 gpu::mip_levels(3, {{5, 6, 7, 8}})}}});
  EXPECT_EQ(gpu::values_of<float>(after.buffers[0].bytes), (std::vector<float>{12, 24, 36, 48}));
  EXPECT_EQ(after.textures[0].levels[0][0], (Vec4{5, 6, 7, 8}));
}

std::size_t occurrences(const Shader& shader, std::string_view part) {
  const std::string text = listing(shader);
  std::size_t found = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++found;
  return found;
}

TEST(Coherent, DecoratesStorageAndNothingElse) {
  for (const Word version : kVersions) {
    const Shader mended = patched(mixing("", version), "coherent");
    EXPECT_EQ(count(mended, spv::DecorationCoherent), 2);
    EXPECT_TRUE(contains(listing(mended), "OpDecorate %image Coherent"));
    expect_mixed(mended);
  }
}

TEST(Coherent, UsesOperandsUnderTheVulkanMemoryModel) {
  for (const Word version : kVersions) {
    const Shader mended = patched(mixing(kVulkanModel, version), "coherent");
    EXPECT_EQ(count(mended, spv::DecorationCoherent), 0);
    for (const char* operands : {"MakePointerVisible|NonPrivatePointer %uint_5",
                                 "MakePointerAvailable|NonPrivatePointer %uint_5",
                                 "MakeTexelVisible|NonPrivateTexel %uint_5",
                                 "MakeTexelAvailable|NonPrivateTexel %uint_5"}) {
      EXPECT_EQ(occurrences(mended, operands), 1) << operands;
    }
    // Only the older validator accepts this model in SPIR-V 1.0, which has BufferBlock.
    if (version != kVersion1_0) expect_mixed(mended);
  }
}

TEST(Coherent, PutsTheScopeAfterEarlierOperands) {
  const Shader shader =
      glsl(Stage::Compute, R"(
    layout(buffer_reference) buffer Node { vec4 value; };
    layout(push_constant) uniform Pushed { Node node; };
    layout(binding = 0, rgba32f) uniform image2DMS image;
    void main() { node.value = imageLoad(image, ivec2(0), 3); })",
           {.declarations = "#extension GL_EXT_buffer_reference : require\n" + kVulkanModel});
  const std::string text = listing(patched(shader, "coherent"));
  EXPECT_TRUE(contains(text, "Aligned|MakePointerAvailable|NonPrivatePointer 16 %uint_5"));
  EXPECT_TRUE(contains(text, "Sample|MakeTexelVisible|NonPrivateTexel %int_3 %uint_5"));
}

TEST(Coherent, SplitsACopyAndWidensOnlyNarrowScopes) {
  const Shader shader = by_hand(R"(
    OpCopyMemory %out %in Aligned 4
    OpStore %in %3u MakePointerAvailable|NonPrivatePointer %2u
    %wide = OpLoad %uint %in MakePointerVisible|NonPrivatePointer %5u
    OpReturn)",
                                {.version = "1.5",
                                 .capabilities = "OpCapability VulkanMemoryModel",
                                 .memory_model = "Logical Vulkan"});
  const Shader mended = patched(shader, "coherent");
  EXPECT_EQ(mended.sites(), 4);  // The load of x, both halves of the copy, and the store.
  EXPECT_EQ(occurrences(mended, "NonPrivatePointer 4 %uint_5"), 2);
  EXPECT_EQ(occurrences(mended, "NonPrivatePointer %uint_5"), 3);
  EXPECT_EQ(run_on<Word>(mended, {9, 0}), (std::vector<Word>{3, 9}));
}

TEST(Coherent, DecoratesParametersAndTheMembersBehindAnAddress) {
  const Shader shader = glsl(Stage::Compute, R"(
    #extension GL_EXT_buffer_reference : require
    layout(buffer_reference) buffer Node { coherent float a; float b; };
    layout(push_constant) uniform Pushed { Node node; };
    layout(binding = 0) writeonly uniform image2D image;
    void put(writeonly image2D target) { imageStore(target, ivec2(0), vec4(node.a + node.b)); }
    void main() { put(image); })");
  const Shader mended = patched(shader, "coherent");
  EXPECT_EQ(mended.sites(), 3);
  EXPECT_TRUE(contains(listing(mended), "OpMemberDecorate %Node 1 Coherent"));
  EXPECT_TRUE(contains(listing(mended), "OpDecorate %target Coherent"));
}

}  // namespace
}  // namespace shadermend::test
