#include "find/device_candidates.hpp"

#include "rules/driver.hpp"

namespace shadermend::find {

const std::vector<DeviceActions>& device_candidates() {
  const auto vendor = [](std::string_view name) {
    return DeviceActions{.reported_vendor = vendors_named(name).at(0)};
  };
  static const std::vector<DeviceActions> candidates{
      {.hidden_features = {"shaderFloat16"}},
      vendor("amd"),
      vendor("nvidia"),
      {.hidden_extensions = {"VK_EXT_graphics_pipeline_library"}},
      {.hidden_extensions = {"VK_EXT_descriptor_buffer"}},
      {.hidden_extensions = {"VK_KHR_acceleration_structure"}},
      {.hidden_extensions = {"VK_EXT_mesh_shader"}},
      {.hidden_extensions = {"VK_KHR_fragment_shading_rate"}},
      {.hidden_extensions = {"VK_NV_raw_access_chains"}},
      {.hidden_features = {"shaderInt16"}},
      {.hidden_features = {"shaderFloat64"}},
      vendor("intel"),
  };
  return candidates;
}

}  // namespace shadermend::find
