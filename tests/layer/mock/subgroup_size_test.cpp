// The mock has subgroups of 8 to 64, and can require a size of compute shaders only.
#include "layer/support/mock_test.hpp"

namespace shadermend::layer_test {
namespace {

class SubgroupSize : public WayTest {
 protected:
  void SetUp() override {
    WayTest::SetUp();
    recipe.sources[0].code = compile_glsl(R"(#version 460
      #extension GL_KHR_shader_subgroup_basic : require
      layout(local_size_x = 64) in;
      layout(binding = 0) buffer Result { uint size; };
      void main() { size = gl_SubgroupSize; })",
                                          Stage::Compute, {.version = kVersion1_3});
  }
  mock::Shader shader() {
    return shaders_of(Program(device(), GetParam().route, recipe)).at(kCompute);
  }
};
INSTANTIATE_TEST_SUITE_P(, SubgroupSize, testing::ValuesIn(ways_with(kCompute)),
                         testing::PrintToStringParamName());

TEST_P(SubgroupSize, IsRequiredOfTheDriver) {
  start("subgroup-size:size=32");
  EXPECT_TRUE(mock::records().device_requests.back().features.contains("subgroupSizeControl"));
  EXPECT_EQ(shader().subgroup_size, 32U);
}

TEST_P(SubgroupSize, IsRequiredThroughTheExtensionOnVulkan11) {
  start("subgroup-size:size=32", {.api_version = VK_API_VERSION_1_1});
  EXPECT_TRUE(
      mock::records().device_requests.back().extensions.contains("VK_EXT_subgroup_size_control"));
  EXPECT_EQ(shader().subgroup_size, 32U);
}

TEST_P(SubgroupSize, IsNotRequiredBeyondTheDevicesLimits) {
  set_variable("SHADERMEND_LOG", "info");
  for (const char* patch : {"subgroup-size:size=4", "subgroup-size:size=128"}) {
    start(patch);
    EXPECT_EQ(shader().subgroup_size, 0U);
    EXPECT_GE(lines_with("declined"), 1) << log();
  }
}

TEST_P(SubgroupSize, IsNotRequiredWithoutTheFeature) {
  mock::behaviour().features.erase("subgroupSizeControl");
  start("subgroup-size:size=32");
  EXPECT_EQ(shader().subgroup_size, 0U);
}

TEST_P(SubgroupSize, YieldsToTheApplicationsOwn) {
  start("subgroup-size:size=32");
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo own{
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr, 16};
  recipe.sources[0].next = &own;
  EXPECT_EQ(shader().subgroup_size, 16U);
  EXPECT_EQ(count(shader().chain, own.sType), 1);
}

}  // namespace
}  // namespace shadermend::layer_test
