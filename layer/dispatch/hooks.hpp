// Each part of the layer answers a command's name with its own function for it, or null.
#pragma once

#include <vulkan/vulkan_core.h>

#include <string_view>

#define SHADERMEND_HOOK(command, function) \
  if (name == #command) return reinterpret_cast<PFN_vkVoidFunction>(PFN_##command{function})
// For a command that is also known with the suffix KHR.
#define SHADERMEND_PROMOTED_HOOK(command, function) \
  if (name == #command || name == #command "KHR")   \
  return reinterpret_cast<PFN_vkVoidFunction>(PFN_##command##KHR{function})

namespace shadermend::layer {

inline constexpr std::string_view kLayerName = "VK_LAYER_SHADERMEND_patch";

// Always.
PFN_vkVoidFunction instance_hook(std::string_view name);
PFN_vkVoidFunction device_hook(std::string_view name);

// Unless the layer is turned off.
PFN_vkVoidFunction messenger_hook(std::string_view name);
PFN_vkVoidFunction tooling_hook(std::string_view name);

// While anything is configured.
PFN_vkVoidFunction hidden_extensions_hook(std::string_view name);
PFN_vkVoidFunction cache_properties_hook(std::string_view name);

// On a device whose shaders the engine wants to see.
PFN_vkVoidFunction shader_module_hook(std::string_view name);
PFN_vkVoidFunction graphics_pipeline_hook(std::string_view name);
PFN_vkVoidFunction compute_pipeline_hook(std::string_view name);
PFN_vkVoidFunction ray_tracing_hook(std::string_view name);
PFN_vkVoidFunction pipeline_hook(std::string_view name);
PFN_vkVoidFunction shader_object_hook(std::string_view name);
PFN_vkVoidFunction module_identifier_hook(std::string_view name);
PFN_vkVoidFunction pipeline_binary_hook(std::string_view name);
PFN_vkVoidFunction shader_binary_hook(std::string_view name);
PFN_vkVoidFunction object_name_hook(std::string_view name);

// On a device where the layer supplies NumWorkgroups.
PFN_vkVoidFunction count_layout_hook(std::string_view name);
PFN_vkVoidFunction count_command_buffer_hook(std::string_view name);
PFN_vkVoidFunction count_descriptor_hook(std::string_view name);
PFN_vkVoidFunction count_dispatch_hook(std::string_view name);
PFN_vkVoidFunction count_indirect_buffer_hook(std::string_view name);

}  // namespace shadermend::layer
