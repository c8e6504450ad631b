// Ways of binding and dispatching under which a shader would not get its count.
#include "bindings/workgroup_count.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {
namespace {

struct UnsupportedExtension {
  std::string_view extension;
  std::string_view reason;
};

#define UNSUPPORTED(extension, why) \
  { extension, "the application enables " extension ", " why }

constexpr UnsupportedExtension kUnsupportedExtensions[] = {
    UNSUPPORTED("VK_EXT_descriptor_buffer", "and descriptor buffers cannot be mixed with sets"),
    UNSUPPORTED("VK_EXT_descriptor_heap", "and descriptor heaps cannot be mixed with sets"),
    UNSUPPORTED("VK_EXT_device_generated_commands",
                "and the layer cannot see generated dispatches"),
    UNSUPPORTED("VK_NV_device_generated_commands_compute",
                "and the layer cannot see generated dispatches"),
    UNSUPPORTED("VK_KHR_device_address_commands",
                "and the layer cannot see dispatches that take an address"),
    UNSUPPORTED("VK_KHR_pipeline_binary", "and a binary does not say whether it reads the count"),
    UNSUPPORTED("VK_NV_command_buffer_inheritance", "so a dispatch's pipeline may not be known"),
    UNSUPPORTED("VK_QCOM_tile_shading", "and the count cannot be copied inside a render pass"),
    UNSUPPORTED("VK_NV_per_stage_descriptor_set", "whose bindings the layer cannot restore"),
    UNSUPPORTED("VK_NV_partitioned_acceleration_structure",
                "whose push descriptors the layer cannot restore"),
    UNSUPPORTED("VK_ARM_tensors", "whose push descriptors the layer cannot restore"),
};

#undef UNSUPPORTED

}  // namespace

std::string_view why_no_workgroup_count(const VkDeviceCreateInfo& info) {
  for (const UnsupportedExtension& unsupported : kUnsupportedExtensions) {
    if (enables_extension(info, unsupported.extension)) return unsupported.reason;
  }
  return {};
}

}  // namespace shadermend::layer
