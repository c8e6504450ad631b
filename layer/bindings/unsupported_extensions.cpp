// Ways of binding, dispatching and drawing under which a shader would not get its inputs.
#include "bindings/host_feed.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {
namespace {

struct UnsupportedExtension {
  std::string_view extension;
  HostInputs inputs;
  std::string_view reason;
};

constexpr HostInputs kEveryInput = HostInputs::all();

#define UNSUPPORTED(extension, inputs, why) \
  { extension, inputs, "the application enables " extension ", " why }

constexpr UnsupportedExtension kUnsupportedExtensions[] = {
    UNSUPPORTED("VK_EXT_device_generated_commands", {HostInput::WorkgroupCount},
                "and the layer cannot see the counts of generated commands"),
    UNSUPPORTED("VK_NV_device_generated_commands_compute", kEveryInput,
                "and the layer cannot see generated dispatches"),
    UNSUPPORTED("VK_NV_device_generated_commands", kSetInputs | HostInputs{HostInput::RenderArea},
                "and the layer cannot see generated draws"),
    UNSUPPORTED("VK_KHR_device_address_commands", kEveryInput,
                "and the layer cannot see commands that take an address"),
    UNSUPPORTED("VK_NV_command_buffer_inheritance", kEveryInput,
                "so a command's pipeline may not be known"),
    UNSUPPORTED("VK_QCOM_tile_shading", kEveryInput, "whose dispatches the layer cannot see"),
    UNSUPPORTED("VK_NV_per_stage_descriptor_set", kEveryInput,
                "whose bindings the layer cannot restore"),
    UNSUPPORTED("VK_NV_partitioned_acceleration_structure", kEveryInput,
                "whose push descriptors the layer cannot restore"),
    UNSUPPORTED("VK_ARM_tensors", kEveryInput, "whose push descriptors the layer cannot restore"),
    UNSUPPORTED("VK_VALVE_descriptor_set_host_mapping", {HostInput::BufferRanges},
                "and the layer cannot see descriptors that are copied as memory"),
    UNSUPPORTED("VK_EXT_shader_64bit_indexing", {HostInput::BufferRanges},
                "and the layer keeps ranges in 32 bits"),
};

#undef UNSUPPORTED

}  // namespace

void refuse_unsupported(const VkDeviceCreateInfo& info, HostRefusals& refusals) {
  for (const auto& [extension, inputs, reason] : kUnsupportedExtensions) {
    if (enables_extension(info, extension)) refusals.add(inputs, reason);
  }
  if (enables_extension(info, VK_NV_DEVICE_GENERATED_COMMANDS_EXTENSION_NAME) &&
      enables_extension(info, VK_EXT_MESH_SHADER_EXTENSION_NAME)) {
    refusals.add(kEveryInput,
                 "the application enables VK_NV_device_generated_commands with mesh shaders, and "
                 "the layer cannot see generated draws");
  }
}

}  // namespace shadermend::layer
