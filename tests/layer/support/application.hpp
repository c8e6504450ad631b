// An application's instance and device, on whichever driver the environment names.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <exception>
#include <string>
#include <vector>

namespace shadermend::layer_test {

inline constexpr const char* kLayerName = "VK_LAYER_SHADERMEND_patch";

struct InstanceOptions {
  std::uint32_t api_version = VK_API_VERSION_1_3;
  const char* name = "Harbour";
  std::vector<const char*> layers;
  std::vector<const char*> extensions;
  const void* next = nullptr;
  const VkAllocationCallbacks* allocator = nullptr;
};

struct DeviceOptions {
  std::vector<const char*> extensions;
  const void* next = nullptr;
  const VkPhysicalDeviceFeatures* features = nullptr;
  const VkAllocationCallbacks* allocator = nullptr;
};

// What the constructors of Vulkan objects throw.
struct CreationFailed : std::exception {
  explicit CreationFailed(VkResult cause) : result(cause) {}
  const char* what() const noexcept override { return "cannot create a Vulkan object"; }
  VkResult result;
};

class Instance {
 public:
  explicit Instance(const InstanceOptions& options = {});
  ~Instance() { vkDestroyInstance(instance_, allocator_); }
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;

  operator VkInstance() const { return instance_; }
  VkPhysicalDevice physical_device() const;
  std::vector<VkExtensionProperties> device_extensions() const;
  bool has_device_extension(const char* name) const;

  template <class Properties>
  Properties properties(VkStructureType type) const {
    Properties wanted{type};
    VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &wanted};
    vkGetPhysicalDeviceProperties2(physical_device(), &all);
    return wanted;
  }

 private:
  VkInstance instance_{};
  const VkAllocationCallbacks* allocator_;
};

// The warnings and errors that a debug messenger gets.
struct Messages {
  explicit Messages(VkDebugUtilsMessageSeverityFlagsEXT severities =
                        VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                        VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT);
  Messages(const Messages&) = delete;
  Messages& operator=(const Messages&) = delete;

  VkDebugUtilsMessengerCreateInfoEXT info;
  std::vector<std::string> texts;
};

class Messenger {
 public:
  Messenger(VkInstance instance, Messages& messages);
  ~Messenger();
  Messenger(const Messenger&) = delete;
  Messenger& operator=(const Messenger&) = delete;

 private:
  VkInstance instance_;
  VkDebugUtilsMessengerEXT messenger_{};
};

class Device {
 public:
  explicit Device(const Instance& instance, const DeviceOptions& options = {});
  ~Device() { vkDestroyDevice(device_, allocator_); }
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  operator VkDevice() const { return device_; }

 private:
  VkDevice device_{};
  const VkAllocationCallbacks* allocator_;
};

}  // namespace shadermend::layer_test
