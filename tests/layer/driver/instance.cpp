// Instances and the physical device.
#include <cstdio>

#include "internal.hpp"

namespace shadermend::mock {
namespace {

VkResult enumerate_extensions(const Names& names, std::uint32_t* count,
                              VkExtensionProperties* out) {
  std::vector<VkExtensionProperties> extensions;
  for (const std::string& name : names) {
    extensions.push_back({.specVersion = 1});
    name.copy(extensions.back().extensionName, VK_MAX_EXTENSION_NAME_SIZE - 1);
  }
  return enumerate(extensions, count, out);
}

VKAPI_ATTR VkResult VKAPI_CALL EnumerateInstanceVersion(std::uint32_t* version) {
  *version = VK_HEADER_VERSION_COMPLETE;
  return VK_SUCCESS;
}

VKAPI_ATTR VkResult VKAPI_CALL EnumerateInstanceExtensionProperties(const char*,
                                                                    std::uint32_t* count,
                                                                    VkExtensionProperties* out) {
  return enumerate_extensions({"VK_KHR_get_physical_device_properties2"}, count, out);
}

VKAPI_ATTR VkResult VKAPI_CALL EnumerateDeviceExtensionProperties(VkPhysicalDevice, const char*,
                                                                  std::uint32_t* count,
                                                                  VkExtensionProperties* out) {
  return enumerate_extensions(behaviour().extensions, count, out);
}

VKAPI_ATTR VkResult VKAPI_CALL CreateInstance(const VkInstanceCreateInfo* info,
                                              const VkAllocationCallbacks*, VkInstance* out) {
  enter("vkCreateInstance");
  count_instance_or_device(+1);
  auto* instance = new Instance;
  instance->physical_device.instance = instance;
  if (info->pApplicationInfo != nullptr && info->pApplicationInfo->apiVersion != 0) {
    instance->api_version = std::min(info->pApplicationInfo->apiVersion, behaviour().api_version);
  }
  instance->extensions.insert(info->ppEnabledExtensionNames,
                              info->ppEnabledExtensionNames + info->enabledExtensionCount);
  *out = reinterpret_cast<VkInstance>(instance);
  return VK_SUCCESS;
}

VKAPI_ATTR void VKAPI_CALL DestroyInstance(VkInstance instance, const VkAllocationCallbacks*) {
  enter("vkDestroyInstance");
  count_instance_or_device(-1);
  delete reinterpret_cast<Instance*>(instance);
}

VKAPI_ATTR VkResult VKAPI_CALL EnumeratePhysicalDevices(VkInstance instance, std::uint32_t* count,
                                                        VkPhysicalDevice* out) {
  auto* device = &reinterpret_cast<Instance*>(instance)->physical_device;
  return enumerate({reinterpret_cast<VkPhysicalDevice>(device)}, count, out);
}

VKAPI_ATTR void VKAPI_CALL GetPhysicalDeviceProperties(VkPhysicalDevice,
                                                       VkPhysicalDeviceProperties* out) {
  *out = {.apiVersion = behaviour().api_version,
          .driverVersion = behaviour().driver_version,
          .vendorID = VK_VENDOR_ID_MESA,
          .deviceType = VK_PHYSICAL_DEVICE_TYPE_CPU};
  std::snprintf(out->deviceName, sizeof out->deviceName, "Mock device");
  out->pipelineCacheUUID[0] = behaviour().driver_build;
  out->limits.maxBoundDescriptorSets = 8;
  out->limits.maxUniformBufferRange = 16384;
  out->limits.maxStorageBufferRange = 1U << 27;
  out->limits.maxDescriptorSetUniformBuffers = 72;
  out->limits.maxDescriptorSetUniformBuffersDynamic = 8;
  out->limits.maxPerStageDescriptorUniformBuffers = 12;
  out->limits.maxDescriptorSetStorageBuffers = 24;
  out->limits.maxPerStageDescriptorStorageBuffers = 4;
  out->limits.maxPerStageResources = 128;
  out->limits.maxComputeWorkGroupInvocations = 1024;
  out->limits.minUniformBufferOffsetAlignment = 16;
}

template <class T>
void report_float_controls(T* out) {
  if (out == nullptr) return;
  const Names& features = behaviour().features;
  out->shaderSignedZeroInfNanPreserveFloat32 =
      features.contains("shaderSignedZeroInfNanPreserveFloat32");
  out->shaderRoundingModeRTZFloat32 = features.contains("shaderRoundingModeRTZFloat32");
}

template <class T>
void report_driver(T* out) {
  if (out != nullptr) out->driverID = VK_DRIVER_ID_MESA_LLVMPIPE;
}

template <class T>
void report_subgroup_sizes(T* out) {
  if (out == nullptr) return;
  out->minSubgroupSize = 8;
  out->maxSubgroupSize = 64;
  out->maxComputeWorkgroupSubgroups = 128;
  out->requiredSubgroupSizeStages = VK_SHADER_STAGE_COMPUTE_BIT;
}

VKAPI_ATTR void VKAPI_CALL GetPhysicalDeviceProperties2(VkPhysicalDevice device,
                                                        VkPhysicalDeviceProperties2* out) {
  GetPhysicalDeviceProperties(device, &out->properties);
#define FIND(Type, TYPE) \
  find_in_chain<VkPhysicalDevice##Type>(out->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##TYPE)
  report_float_controls(FIND(FloatControlsProperties, FLOAT_CONTROLS_PROPERTIES));
  if (auto* found = FIND(SubgroupProperties, SUBGROUP_PROPERTIES)) found->subgroupSize = 32;
  report_driver(FIND(DriverProperties, DRIVER_PROPERTIES));
  report_subgroup_sizes(FIND(SubgroupSizeControlProperties, SUBGROUP_SIZE_CONTROL_PROPERTIES));
  if (behaviour().api_version >= VK_API_VERSION_1_2) {
    report_float_controls(FIND(Vulkan12Properties, VULKAN_1_2_PROPERTIES));
    report_driver(FIND(Vulkan12Properties, VULKAN_1_2_PROPERTIES));
  }
  if (behaviour().api_version >= VK_API_VERSION_1_3) {
    report_subgroup_sizes(FIND(Vulkan13Properties, VULKAN_1_3_PROPERTIES));
  }
  if (auto* found =
          FIND(ShaderModuleIdentifierPropertiesEXT, SHADER_MODULE_IDENTIFIER_PROPERTIES_EXT)) {
    std::memset(found->shaderModuleIdentifierAlgorithmUUID, 0x11, VK_UUID_SIZE);
  }
  if (auto* found = FIND(ShaderObjectPropertiesEXT, SHADER_OBJECT_PROPERTIES_EXT)) {
    std::memset(found->shaderBinaryUUID, 0x22, VK_UUID_SIZE);
    found->shaderBinaryVersion = 1;
  }
#undef FIND
}

VKAPI_ATTR void VKAPI_CALL GetPhysicalDeviceFeatures2(VkPhysicalDevice,
                                                      VkPhysicalDeviceFeatures2* out) {
  report_features(*out);
}

VKAPI_ATTR void VKAPI_CALL GetPhysicalDeviceFeatures(VkPhysicalDevice,
                                                     VkPhysicalDeviceFeatures* out) {
  VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  report_features(features);
  *out = features.features;
}

VKAPI_ATTR void VKAPI_CALL GetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice,
                                                                  std::uint32_t* count,
                                                                  VkQueueFamilyProperties* out) {
  enumerate({VkQueueFamilyProperties{VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT, 1}}, count, out);
}

VKAPI_ATTR void VKAPI_CALL
GetPhysicalDeviceMemoryProperties(VkPhysicalDevice, VkPhysicalDeviceMemoryProperties* out) {
  *out = {};
}

VKAPI_ATTR VkResult VKAPI_CALL GetPhysicalDeviceToolProperties(
    VkPhysicalDevice, std::uint32_t* count, VkPhysicalDeviceToolProperties* out) {
  VkPhysicalDeviceToolProperties tool{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TOOL_PROPERTIES};
  std::snprintf(tool.name, sizeof tool.name, "Mock tool");
  return enumerate({tool}, count, out);
}

// The loader refuses a driver that lacks the queries of formats.
VKAPI_ATTR void VKAPI_CALL unused_query() { complain("a query of formats was not expected"); }

}  // namespace

Commands instance_commands() {
  return {
      MOCK_COMMAND(EnumerateInstanceVersion),
      MOCK_COMMAND(EnumerateInstanceExtensionProperties),
      MOCK_COMMAND(EnumerateDeviceExtensionProperties),
      MOCK_COMMAND(CreateInstance),
      MOCK_COMMAND(DestroyInstance),
      MOCK_COMMAND(EnumeratePhysicalDevices),
      MOCK_COMMAND(GetPhysicalDeviceProperties),
      MOCK_COMMAND(GetPhysicalDeviceProperties2),
      MOCK_COMMAND(GetPhysicalDeviceFeatures),
      MOCK_COMMAND(GetPhysicalDeviceFeatures2),
      MOCK_COMMAND(GetPhysicalDeviceQueueFamilyProperties),
      MOCK_COMMAND(GetPhysicalDeviceMemoryProperties),
      MOCK_COMMAND(GetPhysicalDeviceToolProperties),
      {"vkGetPhysicalDeviceProperties2KHR", MOCK_COMMAND(GetPhysicalDeviceProperties2).function},
      {"vkGetPhysicalDeviceFeatures2KHR", MOCK_COMMAND(GetPhysicalDeviceFeatures2).function},
      {"vkGetPhysicalDeviceToolPropertiesEXT",
       MOCK_COMMAND(GetPhysicalDeviceToolProperties).function},
      {"vkGetPhysicalDeviceFormatProperties", unused_query},
      {"vkGetPhysicalDeviceImageFormatProperties", unused_query},
      {"vkGetPhysicalDeviceSparseImageFormatProperties", unused_query},
  };
}

}  // namespace shadermend::mock
