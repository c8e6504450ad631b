// What the pipeline and the device say about buffers decides what clamp-index may do.
#include "layer/support/mock_test.hpp"

namespace shadermend::layer_test {
namespace {

constexpr auto kDefault = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DEVICE_DEFAULT;
constexpr auto kOff = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED;
constexpr auto kRobust2 = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_2;

VkPipelineRobustnessCreateInfo for_storage(VkPipelineRobustnessBufferBehavior behavior) {
  return {.sType = VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO, .storageBuffers = behavior};
}

const Code& indexing_shader(VkShaderStageFlagBits stage) {
  static std::map<VkShaderStageFlagBits, Code> codes;
  Code& code = codes[stage];
  if (!code.empty()) return code;
  const Stage own = stage_of(stage);
  std::string head;
  if (own == Stage::Task || own == Stage::Mesh) head = "#extension GL_EXT_mesh_shader : require\n";
  if (own == Stage::Mesh) head += "layout(triangles, max_vertices = 3, max_primitives = 1) out;\n";
  if (own >= Stage::RayGeneration) head = "#extension GL_EXT_ray_tracing : require\n";
  code = compile_glsl("#version 460\n" + head + R"(
    layout(binding = 0) buffer Data { uint i; uint r; uint v[]; };
    void main() { r = v[i]; })",
                      own, {.version = kVersion1_5});
  return code;
}

std::vector<Way> pipeline_ways() {
  std::vector<Way> ways = all_ways();
  std::erase_if(ways, [](const Way& way) {
    return makes_shader_objects(way.route) || way.route == Route::NvRayTracing;
  });
  return ways;
}

class Robustness : public WayTest {
 protected:
  void start_device(bool is_robust) {
    const VkPhysicalDeviceRobustness2FeaturesEXT features{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT,
        .pNext = const_cast<void*>(device_options().next),
        .robustBufferAccess2 = is_robust ? VK_TRUE : VK_FALSE};
    DeviceOptions options = device_options();
    options.next = &features;
    start("clamp-index", {}, options);
    recipe = GetParam().recipe(indexing_shader);
  }

  // A letter for each stage: c if it is clamped.
  std::string clamped() const {
    const Codes got = received();
    std::string letters;
    for (const Source& source : recipe.sources)
      letters += got.at(source.stage) == source.code ? '-' : 'c';
    return letters;
  }
  std::string stages(char first, char rest) const {
    return first + std::string(recipe.sources.size() - 1, rest);
  }

  const VkPipelineRobustnessCreateInfo off = for_storage(kOff);
  const VkPipelineRobustnessCreateInfo robust = for_storage(kRobust2);
  const VkPipelineRobustnessCreateInfo as_device = for_storage(kDefault);
};
INSTANTIATE_TEST_SUITE_P(, Robustness, testing::ValuesIn(pipeline_ways()),
                         testing::PrintToStringParamName());

TEST_P(Robustness, APipelineOrAStageTurnsItOn) {
  start_device(false);
  EXPECT_EQ(clamped(), stages('c', 'c'));
  recipe.sources[0].next = &robust;
  EXPECT_EQ(clamped(), stages('-', 'c'));
  recipe.next = &robust;
  EXPECT_EQ(clamped(), stages('-', '-'));
  recipe.sources[0].next = &as_device;
  EXPECT_EQ(clamped(), stages('c', '-'));
}

TEST_P(Robustness, APipelineOrAStageTurnsItOff) {
  start_device(true);
  EXPECT_EQ(clamped(), stages('-', '-'));
  recipe.sources[0].next = &off;
  EXPECT_EQ(clamped(), stages('c', '-'));
  recipe.next = &off;
  EXPECT_EQ(clamped(), stages('c', 'c'));
  recipe.sources[0].next = &robust;
  EXPECT_EQ(clamped(), stages('-', 'c'));
}

using ArrayLength = MockTest;

TEST_F(ArrayLength, IsNotAskedForWhereAnExtensionRulesItOut) {
  const Code& code = indexing_shader(VK_SHADER_STAGE_COMPUTE_BIT);
  start("clamp-index");
  EXPECT_NE(Module(device(), code).received(), code);
  for (const char* extension : {"VK_EXT_descriptor_heap", "VK_EXT_shader_64bit_indexing"}) {
    mock::behaviour().extensions.insert(extension);
    start("clamp-index", {}, {.extensions = {extension}});
    EXPECT_EQ(Module(device(), code).received(), code) << extension;
  }
}

}  // namespace
}  // namespace shadermend::layer_test
