// A device with every extension and feature that SPIR-V can ask for, to take anyone's shaders.
#pragma once

#include "gpu/vulkan.hpp"

namespace shadermend::gpu {

// `enabled` also holds its Vulkan versions and subgroup operations, as vk.xml names them.
struct ShaderDevice : Device::State {
  // Throws Error.
  explicit ShaderDevice(const DeviceOptions& its_options);

  bool has(std::string_view name) const { return enabled.contains(name); }
  // Throws Unsupported if it lacks the module's version of SPIR-V, or what vk.xml requires for one
  // of its capabilities or extensions.
  void require_declarations_of(Words module) const;

  VkPhysicalDeviceLimits limits{};
};

}  // namespace shadermend::gpu
