// Ways of binding and dispatching under which a shader would not get its count.
#include "support/arrays.hpp"
#include "workgroup_count/counts.hpp"

namespace shadermend::layer {
namespace {

struct Obstacle {
  std::string_view extension;
  std::string_view reason;
};

#define OBSTACLE(extension, why) \
  { extension, "the application enables " extension ", " why }
#define NOT_IN_HEADERS "which this build's Vulkan headers lack"

constexpr Obstacle kObstacles[] = {
    OBSTACLE("VK_EXT_descriptor_buffer", "and descriptor buffers cannot be mixed with sets"),
    OBSTACLE("VK_EXT_descriptor_heap", "and descriptor heaps cannot be mixed with sets"),
    OBSTACLE("VK_EXT_device_generated_commands", "and the layer cannot see generated dispatches"),
    OBSTACLE("VK_NV_device_generated_commands_compute",
             "and the layer cannot see generated dispatches"),
    OBSTACLE("VK_KHR_device_address_commands",
             "and the layer cannot see dispatches that take an address"),
    OBSTACLE("VK_KHR_pipeline_binary", "and a binary does not say whether it reads the count"),
    OBSTACLE("VK_NV_command_buffer_inheritance", "so a dispatch's pipeline may not be known"),
    OBSTACLE("VK_QCOM_tile_shading", "and the count cannot be copied inside a render pass"),
    OBSTACLE("VK_NV_per_stage_descriptor_set", "whose bindings the layer cannot restore"),
    OBSTACLE("VK_NV_partitioned_acceleration_structure",
             "whose push descriptors the layer cannot restore"),
    OBSTACLE("VK_ARM_tensors", "whose push descriptors the layer cannot restore"),
#ifndef VK_EXT_shader_object
    OBSTACLE("VK_EXT_shader_object", NOT_IN_HEADERS),
#endif
#ifndef VK_KHR_maintenance5
    OBSTACLE("VK_KHR_maintenance5", NOT_IN_HEADERS),
#endif
#ifndef VK_KHR_maintenance6
    OBSTACLE("VK_KHR_maintenance6", NOT_IN_HEADERS),
#endif
};

#undef NOT_IN_HEADERS
#undef OBSTACLE

}  // namespace

std::string_view obstacle_to_counts([[maybe_unused]] const PhysicalDevice& physical,
                                    const VkDeviceCreateInfo& info) {
  for (const Obstacle& obstacle : kObstacles) {
    if (enables_extension(info, obstacle.extension)) return obstacle.reason;
  }
#ifndef VK_KHR_maintenance6
  if (physical.api_version >= VK_MAKE_API_VERSION(0, 1, 4, 0)) {
    return "the application uses Vulkan 1.4, which this build's headers lack";
  }
#endif
  return {};
}

}  // namespace shadermend::layer
