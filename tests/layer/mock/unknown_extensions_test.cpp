#include "layer/support/mock_test.hpp"

namespace shadermend::layer_test {
namespace {

using UnknownExtensions = MockTest;

TEST_F(UnknownExtensions, GetAWarningUnlessVulkanOrTheDeviceHasThem) {
  mock::behaviour().extensions.insert("VK_EXT_newer_than_the_build");
  mock::behaviour().extensions.erase("VK_NV_ray_tracing");
  write("rules.toml", R"([[rule]]
hide-extensions = ['VK_EXT_newer_than_the_build', 'VK_NV_ray_tracing', 'VK_EXT_mesh_shaders']
[[rule]]
app = 'Lighthouse'
hide-extensions = 'VK_EXT_of_another_application')");
  set_variable("SHADERMEND_RULES", path("rules.toml"));
  start("", {}, DeviceOptions{});
  EXPECT_EQ(log(), "shadermend: warning: " + path("rules.toml") +
                       ":1: rule hides an unknown device extension 'VK_EXT_mesh_shaders'; did you "
                       "mean 'VK_EXT_mesh_shader'?\n");
  EXPECT_FALSE(instance().has_device_extension("VK_EXT_newer_than_the_build"));
}

}  // namespace
}  // namespace shadermend::layer_test
