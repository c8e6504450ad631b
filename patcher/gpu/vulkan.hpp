// The Vulkan objects behind a Device.
#pragma once

#include <vulkan/vulkan_core.h>

#include <set>

#include "gpu/device.hpp"

// clang-format off
#define SHADERMEND_VULKAN_COMMANDS(X) \
  X(AllocateCommandBuffers) X(AllocateDescriptorSets) X(AllocateMemory) X(BeginCommandBuffer) \
  X(BindBufferMemory) X(BindImageMemory) X(CmdBeginRenderPass) X(CmdBindDescriptorSets) \
  X(CmdBindPipeline) X(CmdBindVertexBuffers) X(CmdCopyBufferToImage) X(CmdCopyImageToBuffer) \
  X(CmdDispatch) X(CmdDispatchBase) X(CmdDispatchIndirect) X(CmdDraw) X(CmdDrawMeshTasksEXT) \
  X(CmdEndRenderPass) X(CmdPipelineBarrier) X(CmdPushConstants) X(CreateBuffer) \
  X(CreateCommandPool) X(CreateComputePipelines) X(CreateDebugUtilsMessengerEXT) \
  X(CreateDescriptorPool) X(CreateDescriptorSetLayout) X(CreateDevice) X(CreateFramebuffer) \
  X(CreateGraphicsPipelines) X(CreateImage) X(CreateImageView) X(CreatePipelineLayout) \
  X(CreateRenderPass) X(CreateSampler) X(CreateShaderModule) X(DestroyBuffer) \
  X(DestroyCommandPool) X(DestroyDebugUtilsMessengerEXT) X(DestroyDescriptorPool) \
  X(DestroyDescriptorSetLayout) X(DestroyDevice) X(DestroyFramebuffer) X(DestroyImage) \
  X(DestroyImageView) X(DestroyInstance) X(DestroyPipeline) X(DestroyPipelineLayout) \
  X(DestroyRenderPass) X(DestroySampler) X(DestroyShaderModule) X(EndCommandBuffer) \
  X(EnumerateDeviceExtensionProperties) X(EnumeratePhysicalDevices) X(FreeMemory) \
  X(GetBufferMemoryRequirements) X(GetDeviceQueue) X(GetImageMemoryRequirements) \
  X(GetPhysicalDeviceFeatures2) X(GetPhysicalDeviceImageFormatProperties) \
  X(GetPhysicalDeviceMemoryProperties) X(GetPhysicalDeviceProperties) \
  X(GetPhysicalDeviceProperties2) X(GetPhysicalDeviceQueueFamilyProperties) X(MapMemory) \
  X(QueueSubmit) X(QueueWaitIdle) X(UpdateDescriptorSets) \
  X(CreateBufferView) X(DestroyBufferView) X(GetBufferDeviceAddress) \
  X(GetPhysicalDeviceFormatProperties) X(GetPhysicalDeviceCooperativeMatrixPropertiesKHR) \
  X(CmdBuildAccelerationStructuresKHR) X(CmdTraceRaysKHR) X(CreateAccelerationStructureKHR) \
  X(CreateRayTracingPipelinesKHR) X(DestroyAccelerationStructureKHR) \
  X(GetAccelerationStructureBuildSizesKHR) X(GetAccelerationStructureDeviceAddressKHR) \
  X(GetRayTracingShaderGroupHandlesKHR)
// clang-format on

namespace shadermend::gpu {

struct Commands {
#define SHADERMEND_DECLARE(name) PFN_vk##name name = nullptr;
  SHADERMEND_VULKAN_COMMANDS(SHADERMEND_DECLARE)
#undef SHADERMEND_DECLARE
};

struct Device::State {
  State() = default;
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State();

  // Loads Vulkan and picks the device, for which `create` fills in `device` and `enabled`.
  void open(const DeviceOptions& its_options, void (*create)(State&));
  Features features() const;
  // Fills in a structure of properties, whose sType is set.
  template <class Properties>
  void query(Properties& properties) const {
    VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &properties};
    vk.GetPhysicalDeviceProperties2(physical, &all);
  }

  // Throw Unsupported.
  void require(std::string_view feature) const;
  void require_capabilities_of(Words module) const;

  DeviceOptions options;
  Commands vk;
  VkInstance instance = VK_NULL_HANDLE;
  VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
  VkPhysicalDevice physical = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
  VkQueue queue = VK_NULL_HANDLE;
  Word queue_family = 0;
  DeviceInfo info;
  std::set<std::string_view> enabled;
};

// Throws Error unless `result` is a success.
void check(VkResult result, const char* call);

// Fills in `device` and `enabled`.
void create_device(Device::State& state);
// Fills in `device`.
void create_device_with(Device::State& state, const VkPhysicalDeviceFeatures2& features,
                        const std::vector<const char*>& extensions);

template <class T>
Word size_of(const std::vector<T>& items) {
  return static_cast<Word>(items.size());
}

// Vulkan's two-call idiom: `list` takes a count and an array.
template <class T, class List>
std::vector<T> enumerate(List list) {
  Word count = 0;
  list(&count, static_cast<T*>(nullptr));
  std::vector<T> items(count);
  list(&count, items.data());
  items.resize(count);
  return items;
}

}  // namespace shadermend::gpu
