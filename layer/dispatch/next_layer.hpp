// The commands that the layer itself calls in the next layer or driver. Null where that lacks one.
#pragma once

#include <vulkan/vk_layer.h>

#include "support/chain.hpp"

// clang-format off
#define SHADERMEND_INSTANCE_COMMANDS(X) \
  X(DestroyInstance) X(EnumerateDeviceExtensionProperties) \
  X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceProperties2) \
  X(GetPhysicalDeviceProperties2KHR) X(GetPhysicalDeviceFeatures) X(GetPhysicalDeviceFeatures2) \
  X(GetPhysicalDeviceFeatures2KHR) X(GetPhysicalDeviceMemoryProperties)

// One that ends in KHR is also looked for under its core name.
#define SHADERMEND_DEVICE_COMMANDS(X) \
  X(DestroyDevice) X(CreateShaderModule) X(DestroyShaderModule) X(DestroyPipeline) \
  X(GetShaderModuleIdentifierEXT) X(GetShaderModuleCreateInfoIdentifierEXT) \
  X(CreateGraphicsPipelines) X(CreateRayTracingPipelinesKHR) X(CmdBindPipeline) \
  X(CreateShadersEXT) X(DestroyShaderEXT) X(GetShaderBinaryDataEXT) X(CmdBindShadersEXT) \
  X(CreateDescriptorSetLayout) X(DestroyDescriptorSetLayout) X(CreatePipelineLayout) \
  X(DestroyPipelineLayout) X(DestroyDescriptorUpdateTemplateKHR) X(CreateDescriptorPool) \
  X(DestroyDescriptorPool) X(AllocateDescriptorSets) X(UpdateDescriptorSets) X(CreateBuffer) \
  X(DestroyBuffer) X(GetBufferMemoryRequirements) X(AllocateMemory) X(FreeMemory) \
  X(BindBufferMemory) X(MapMemory) X(FreeCommandBuffers) X(CmdBindDescriptorSets) \
  X(CmdPushDescriptorSetKHR) X(CmdPipelineBarrier) X(CmdCopyBuffer) \
  X(GetBufferDeviceAddressKHR) X(GetDescriptorEXT) X(GetDescriptorSetLayoutSizeEXT) \
  X(GetDescriptorSetLayoutBindingOffsetEXT) X(CmdBindDescriptorBuffersEXT) \
  X(CmdSetDescriptorBufferOffsetsEXT) X(CmdBindDescriptorBufferEmbeddedSamplersEXT) \
  X(DestroyPipelineBinaryKHR)
// clang-format on

namespace shadermend::layer {

#define SHADERMEND_DECLARE(command) PFN_vk##command command = nullptr;

struct InstanceCommands {
  void load(VkInstance instance, PFN_vkGetInstanceProcAddr get);

  PFN_vkGetInstanceProcAddr GetInstanceProcAddr = nullptr;
  SHADERMEND_INSTANCE_COMMANDS(SHADERMEND_DECLARE)
};

struct DeviceCommands {
  void load(VkDevice device, PFN_vkGetDeviceProcAddr get);

  PFN_vkGetDeviceProcAddr GetDeviceProcAddr = nullptr;
  SHADERMEND_DEVICE_COMMANDS(SHADERMEND_DECLARE)
};

#undef SHADERMEND_DECLARE

// The loader's own structure that leads to the next layer. Each layer advances it in place.
template <class LoaderInfo>
LoaderInfo* find_layer_link(const void* chain, VkStructureType type,
                            VkLayerFunction function = VK_LAYER_LINK_INFO) {
  const auto* info = find_in_chain<LoaderInfo>(chain, type);
  while (info != nullptr && info->function != function) {
    info = find_in_chain<LoaderInfo>(info->pNext, type);
  }
  return const_cast<LoaderInfo*>(info);
}

}  // namespace shadermend::layer
