// What the layer knows of a GPU, and the configuration narrowed to it.
#pragma once

#include <optional>
#include <vector>

#include "device/hidden_parts.hpp"
#include "device/instance.hpp"

namespace shadermend::layer {

class PhysicalDevice {
 public:
  PhysicalDevice(const Instance& owner, VkPhysicalDevice physical);

  // The application and this device, as rules match them.
  Target target() const;
  // As the application sees it.
  bool has_extension(std::string_view name) const;
  // Throws std::bad_alloc.
  void warn_of_unknown_extensions() const;

  // Each fills in one structure of a chained query, or leaves it if Vulkan 1.0 is all there is.
  // Features are as the application sees them.
  void query_features(void* structure) const;
  void query_properties(void* structure) const;

  const Instance& instance;
  VkPhysicalDevice handle;
  VkPhysicalDeviceProperties properties{};
  // The lower of the instance's and the device's.
  std::uint32_t api_version = 0;
  std::optional<Engine> engine;
  HiddenParts hidden;

 private:
  std::vector<VkExtensionProperties> extensions_;
};

// Only while there is a configuration. Throws std::bad_alloc.
const PhysicalDevice& physical_device_of(Instance& instance, VkPhysicalDevice physical);

// The next layer's list. Throws std::bad_alloc.
VkResult list_extensions(const Instance& instance, VkPhysicalDevice physical,
                         std::vector<VkExtensionProperties>& extensions);

}  // namespace shadermend::layer
