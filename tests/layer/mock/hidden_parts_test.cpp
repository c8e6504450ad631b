// What goes together with a hidden feature or extension. Applications enable all that they see.
#include "layer/support/mock_test.hpp"

namespace shadermend::layer_test {
namespace {

class HiddenDependants : public MockTest {
 protected:
  // Of the mock's extensions, those that the application no longer sees.
  mock::Names lost_under(const std::string& rule, std::uint32_t api_version = VK_API_VERSION_1_3) {
    write("rules.toml", "[[rule]]\n" + rule);
    set_variable("SHADERMEND_RULES", path("rules.toml"));
    start("", {.api_version = api_version}, DeviceOptions{});
    mock::Names lost = mock::behaviour().extensions;
    for (const VkExtensionProperties& each : instance().device_extensions()) {
      lost.erase(each.extensionName);
    }
    return lost;
  }
};

TEST_F(HiddenDependants, AFeatureTakesTheExtensionThatItStandsFor) {
  for (const auto& [feature, extension] : {
           std::pair{"shaderDrawParameters", "VK_KHR_shader_draw_parameters"},
           {"drawIndirectCount", "VK_KHR_draw_indirect_count"},
           {"samplerMirrorClampToEdge", "VK_KHR_sampler_mirror_clamp_to_edge"},
           {"descriptorIndexing", "VK_EXT_descriptor_indexing"},
           {"samplerFilterMinmax", "VK_EXT_sampler_filter_minmax"},
           {"shaderOutputLayer", "VK_EXT_shader_viewport_index_layer"},
       }) {
    mock::behaviour().extensions = {extension, "VK_KHR_shader_float16_int8"};
    EXPECT_EQ(lost_under(std::string("hide-features = ['shaderFloat16', '") + feature + "']"),
              mock::Names{extension});
  }
}

TEST_F(HiddenDependants, AFeatureTakesTheExtensionsThatCannotWorkWithoutIt) {
  mock::behaviour().extensions = {"VK_KHR_acceleration_structure", "VK_EXT_descriptor_buffer",
                                  "VK_KHR_deferred_host_operations", "VK_KHR_ray_query"};
  EXPECT_EQ(lost_under("hide-features = 'accelerationStructure'"), mock::Names{"VK_KHR_ray_query"});
  EXPECT_EQ(lost_under("hide-features = 'bufferDeviceAddress'"),
            (mock::Names{"VK_EXT_descriptor_buffer", "VK_KHR_acceleration_structure",
                         "VK_KHR_ray_query"}));
}

TEST_F(HiddenDependants, ALaterVersionDoesNotStandInForHiddenFeatures) {
  mock::behaviour().extensions = {"VK_EXT_descriptor_buffer", "VK_EXT_shader_object"};
  EXPECT_EQ(lost_under("hide-extensions = 'VK_KHR_buffer_device_address'"),
            mock::Names{"VK_EXT_descriptor_buffer"});
  EXPECT_EQ(lost_under("hide-extensions = 'VK_KHR_dynamic_rendering'"),
            mock::Names{"VK_EXT_shader_object"});
}

// Without these, zink does not start and Wayland shows nothing.
TEST_F(HiddenDependants, AnExtensionThatOnlySharesStructuresStays) {
  mock::behaviour().extensions = {"VK_KHR_create_renderpass2", "VK_EXT_image_drm_format_modifier"};
  EXPECT_EQ(lost_under("hide-features = ['multiview', 'samplerYcbcrConversion']"), mock::Names{});
}

// Applications often choose their extensions with an instance of Vulkan 1.0 that they throw away.
TEST_F(HiddenDependants, GoFromAnInstanceThatIsTooOldToEnableThem) {
  mock::behaviour().extensions = {"VK_KHR_acceleration_structure",
                                  "VK_KHR_deferred_host_operations", "VK_KHR_ray_query"};
  EXPECT_EQ(lost_under("hide-extensions = 'VK_KHR_deferred_host_operations'", VK_API_VERSION_1_0),
            mock::behaviour().extensions);
}

}  // namespace
}  // namespace shadermend::layer_test
