#pragma once

#include "device/device.hpp"

namespace shadermend::layer {

// The driver's part of a binary that the layer handed out.
struct ShaderBinary {
  const void* data;
  std::size_t size;
  HostInputs inputs;
  HostActions actions;
};

// Nothing if the binary was made without the layer, or under other settings.
std::optional<ShaderBinary> open_shader_binary(const Device& device,
                                               const VkShaderCreateInfoEXT& info);

}  // namespace shadermend::layer
