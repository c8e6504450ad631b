// What an application sees of a real device under the rules that change it.
#include <gtest/gtest.h>

#include <cstring>

#include "layer/end_to_end/session.hpp"
#include "support/stack.hpp"
#include "support/with_layer.hpp"

namespace shadermend::layer_test {

namespace {

// The features of the tests, in each structure that reports them.
struct QueriedFeatures {
  explicit QueriedFeatures(const Instance& instance) {
    vkGetPhysicalDeviceFeatures(instance.physical_device(), &plain);
    vkGetPhysicalDeviceFeatures2(instance.physical_device(), &all);
  }

  VkPhysicalDeviceFeatures plain{};
  VkPhysicalDeviceMeshShaderFeaturesEXT mesh{TYPE(PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT)};
  VkPhysicalDeviceRayQueryFeaturesKHR rays{TYPE(PHYSICAL_DEVICE_RAY_QUERY_FEATURES_KHR), &mesh};
  VkPhysicalDeviceShaderFloat16Int8Features small{
      TYPE(PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES), &rays};
  VkPhysicalDeviceVulkan12Features core{TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES), &small};
  VkPhysicalDeviceFeatures2 all{TYPE(PHYSICAL_DEVICE_FEATURES_2), &core};
};

class DeviceActionsTest : public testing::Test {
 protected:
  void SetUp() override {
    test::need_driver();
    const Instance bare;
    const QueriedFeatures real(bare);
    if (!real.small.shaderFloat16 || !real.plain.shaderInt64)
      test::skip("the device lacks shaderFloat16 or shaderInt64");
    has_rays = real.rays.rayQuery && real.mesh.meshShader;
    vkGetPhysicalDeviceProperties(bare.physical_device(), &properties);
  }

  const Instance& under(const std::string& rule) {
    instance_.reset();
    layer.reset();
    layer.emplace(
        test::Environment{{"SHADERMEND_RULES", folder_.write("rules.toml", "[[rule]]\n" + rule)}});
    return instance_.emplace();
  }

  VkResult result_of(const DeviceOptions& options) const try {
    const Device device(*instance_, options);
    return VK_SUCCESS;
  } catch (const CreationFailed& failure) {
    return failure.result;
  }

  bool has_rays = false;
  VkPhysicalDeviceProperties properties{};
  std::optional<test::WithLayer> layer;

 private:
  test::TempFolder folder_;
  std::optional<Instance> instance_;
};

TEST_F(DeviceActionsTest, AHiddenFeatureIsFalseInEveryStructure) {
  const Instance& instance = under("hide-features = ['shaderfloat16', 'shaderInt64']");
  const QueriedFeatures seen(instance);
  EXPECT_FALSE(seen.small.shaderFloat16 || seen.core.shaderFloat16);
  EXPECT_FALSE(seen.plain.shaderInt64 || seen.all.features.shaderInt64);
  EXPECT_TRUE(seen.core.timelineSemaphore && seen.plain.robustBufferAccess);
  EXPECT_TRUE(instance.has_device_extension("VK_KHR_shader_float16_int8"));
}

TEST_F(DeviceActionsTest, AskingForAHiddenFeatureFails) {
  const VkPhysicalDeviceFeatures plain{.shaderInt64 = VK_TRUE};
  const VkPhysicalDeviceFeatures2 chained{TYPE(PHYSICAL_DEVICE_FEATURES_2), nullptr, plain};
  const VkPhysicalDeviceVulkan12Features core{.sType = TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES),
                                              .shaderFloat16 = VK_TRUE};
  for (const DeviceOptions& options :
       {DeviceOptions{.features = &plain}, {.next = &chained}, {.next = &core}}) {
    under("hide-features = 'shaderFloat64'");
    EXPECT_EQ(result_of(options), VK_SUCCESS);
    under("hide-features = ['shaderFloat16', 'shaderInt64']");
    EXPECT_EQ(result_of(options), VK_ERROR_FEATURE_NOT_PRESENT);
    EXPECT_NE(layer->log().find("rules change the device, by hiding "), std::string::npos);
    EXPECT_NE(layer->log().find("which a rule hides"), std::string::npos);
  }
}

TEST_F(DeviceActionsTest, AHiddenExtensionTakesItsFeatures) {
  const QueriedFeatures seen(
      under("hide-extensions = ['VK_KHR_shader_float16_int8', 'VK_KHR_draw_indirect_count']"));
  EXPECT_FALSE(seen.small.shaderFloat16 || seen.core.shaderFloat16 || seen.core.shaderInt8);
  EXPECT_FALSE(seen.core.drawIndirectCount);
  EXPECT_TRUE(seen.core.timelineSemaphore);
}

TEST_F(DeviceActionsTest, AHiddenExtensionTakesThoseThatNeedIt) {
  if (!has_rays) test::skip("the device lacks ray queries or mesh shaders");
  for (const std::string name :
       {"acceleration_structure", "deferred_host_operations", "buffer_device_address"}) {
    const Instance& instance = under("hide-extensions = 'VK_KHR_" + name + "'");
    EXPECT_FALSE(instance.has_device_extension("VK_KHR_ray_query")) << name;
    EXPECT_FALSE(QueriedFeatures(instance).rays.rayQuery) << name;
    EXPECT_TRUE(QueriedFeatures(instance).mesh.meshShader) << name;
    EXPECT_EQ(result_of({.extensions = {"VK_KHR_ray_query"}}), VK_ERROR_EXTENSION_NOT_PRESENT);
  }
  // Vulkan 1.2 stands in for this one.
  const Instance& instance = under("hide-extensions = ['VK_KHR_spirv_1_4', 'VK_EXT_mesh_shader']");
  EXPECT_TRUE(instance.has_device_extension("VK_KHR_ray_query"));
  EXPECT_FALSE(QueriedFeatures(instance).mesh.meshShader);
}

TEST_F(DeviceActionsTest, TheVendorChangesForTheApplicationAndNotForRules) {
  const Instance& instance =
      under("report-vendor = 'amd'\n[[rule]]\nvendor = " + std::to_string(properties.vendorID) +
            "\nreport-vendor = 0x5143\n[[rule]]\nvendor = 0x5143\nreport-vendor = 'intel'");
  VkPhysicalDeviceProperties2 chained{TYPE(PHYSICAL_DEVICE_PROPERTIES_2)};
  vkGetPhysicalDeviceProperties2(instance.physical_device(), &chained);
  vkGetPhysicalDeviceProperties(instance.physical_device(), &properties);
  EXPECT_EQ(properties.vendorID, 0x5143U);
  EXPECT_EQ(chained.properties.vendorID, 0x5143U);
}

TEST_F(DeviceActionsTest, APipelineCacheNamesTheReportedVendor) {
  const Device device(under("report-vendor = 0x5143"));
  std::vector<char> data;
  for (int launch = 0; launch < 2; ++launch) {
    const VkPipelineCacheCreateInfo info{TYPE(PIPELINE_CACHE_CREATE_INFO), nullptr, 0, data.size(),
                                         data.data()};
    VkPipelineCache cache{};
    ASSERT_EQ(vkCreatePipelineCache(device, &info, nullptr, &cache), VK_SUCCESS);
    std::size_t size = 0;
    vkGetPipelineCacheData(device, cache, &size, nullptr);
    data.resize(size);
    vkGetPipelineCacheData(device, cache, &size, data.data());
    vkDestroyPipelineCache(device, cache, nullptr);
    VkPipelineCacheHeaderVersionOne header{};
    ASSERT_GE(size, sizeof header);
    std::memcpy(&header, data.data(), sizeof header);
    EXPECT_EQ(header.vendorID, 0x5143U);
  }
}

}  // namespace

}  // namespace shadermend::layer_test
