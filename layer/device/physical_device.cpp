#include "device/physical_device.hpp"

#include <algorithm>

namespace shadermend::layer {

VkResult list_extensions(const Instance& instance, VkPhysicalDevice physical,
                         std::vector<VkExtensionProperties>& extensions) {
  const auto enumerate = instance.next.EnumerateDeviceExtensionProperties;
  std::uint32_t count = 0;
  VkResult result = enumerate(physical, nullptr, &count, nullptr);
  if (result != VK_SUCCESS || count == 0) return result;
  extensions.resize(count);
  result = enumerate(physical, nullptr, &count, extensions.data());
  extensions.resize(result < 0 ? 0 : count);
  return result;
}

PhysicalDevice::PhysicalDevice(const Instance& owner, VkPhysicalDevice physical)
    : instance(owner), handle(physical) {
  instance.next.GetPhysicalDeviceProperties(handle, &properties);
  api_version = std::min(instance.api_version, properties.apiVersion);
  if (list_extensions(instance, handle, extensions_) == VK_ERROR_OUT_OF_HOST_MEMORY) {
    throw std::bad_alloc();
  }
  engine.emplace(*instance.configuration, target());
  hidden = HiddenParts(engine->device_actions(), extensions_, api_version, properties.apiVersion);
}

Target PhysicalDevice::target() const {
  VkPhysicalDeviceDriverProperties driver{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
  if (api_version >= VK_API_VERSION_1_2 || has_extension(VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME)) {
    query_properties(&driver);
  }
  Target target = instance.application;
  target.device = {.name = properties.deviceName,
                   .vendor_id = properties.vendorID,
                   .device_id = properties.deviceID,
                   .driver_id = static_cast<std::uint32_t>(driver.driverID),
                   .driver_version = properties.driverVersion,
                   .driver_info = driver.driverInfo};
  return target;
}

bool PhysicalDevice::has_extension(std::string_view name) const {
  return !hidden.has_extension(name) &&
         std::any_of(extensions_.begin(), extensions_.end(),
                     [&](const auto& each) { return each.extensionName == name; });
}

void PhysicalDevice::warn_of_unknown_extensions() const {
  if (!hidden.has_extensions()) return;
  std::vector<std::string_view> offered;
  offered.reserve(extensions_.size());
  for (const VkExtensionProperties& each : extensions_) offered.emplace_back(each.extensionName);
  engine->warn_of_unknown_extensions(offered);
}

void PhysicalDevice::query_features(void* structure) const {
  VkPhysicalDeviceFeatures2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, structure};
  if (api_version >= VK_API_VERSION_1_1) {
    instance.next.GetPhysicalDeviceFeatures2(handle, &all);
  } else if (instance.has_properties2_extension && instance.next.GetPhysicalDeviceFeatures2KHR) {
    instance.next.GetPhysicalDeviceFeatures2KHR(handle, &all);
  }
  hidden.clear_features(all);
}

void PhysicalDevice::query_properties(void* structure) const {
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, structure};
  if (api_version >= VK_API_VERSION_1_1) {
    instance.next.GetPhysicalDeviceProperties2(handle, &all);
  } else if (instance.has_properties2_extension && instance.next.GetPhysicalDeviceProperties2KHR) {
    instance.next.GetPhysicalDeviceProperties2KHR(handle, &all);
  }
}

const PhysicalDevice& physical_device_of(Instance& instance, VkPhysicalDevice physical) {
  // Made with no lock held, since that calls the driver. Of two made at once, the first stays.
  std::shared_ptr<const PhysicalDevice> fresh;
  for (;; fresh = std::make_shared<PhysicalDevice>(instance, physical)) {
    const std::lock_guard lock(instance.physical_devices_mutex);
    for (const auto& known : instance.physical_devices) {
      if (known->handle == physical) return *known;
    }
    if (fresh) return *instance.physical_devices.emplace_back(fresh);
  }
}

}  // namespace shadermend::layer
