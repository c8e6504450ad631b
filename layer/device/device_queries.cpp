// Shows the application its device as rules have changed it: extensions, features and vendor.
#include <algorithm>

#include "commands/table.hpp"
#include "device/physical_device.hpp"

namespace shadermend::layer {
namespace {

VkResult enumerate_extensions(Instance& instance, PFN_vkEnumerateDeviceExtensionProperties next,
                              VkPhysicalDevice handle, const char* layer, std::uint32_t* count,
                              VkExtensionProperties* properties) try {
  const PhysicalDevice& physical = physical_device_of(instance, handle);
  if ((layer != nullptr && *layer != 0) || !physical.hidden.has_extensions()) {
    return next(handle, layer, count, properties);
  }

  std::vector<VkExtensionProperties> shown;
  if (const VkResult result = list_extensions(instance, handle, shown); result < 0) return result;
  std::erase_if(
      shown, [&](const auto& each) { return physical.hidden.has_extension(each.extensionName); });
  const auto total = static_cast<std::uint32_t>(shown.size());
  *count = properties == nullptr ? total : std::min(*count, total);
  if (properties != nullptr) std::copy_n(shown.begin(), *count, properties);
  return *count < total ? VK_INCOMPLETE : VK_SUCCESS;
} catch (const std::bad_alloc&) {
  return VK_ERROR_OUT_OF_HOST_MEMORY;
}

// These queries cannot fail, so without memory they tell the truth.
const PhysicalDevice* queried(Instance& instance, VkPhysicalDevice handle) try {
  return &physical_device_of(instance, handle);
} catch (const std::bad_alloc&) {
  instance.log->warn("out of memory: the application sees its device as it is");
  return nullptr;
}

template <class Command, class Structure>
void get_features(Instance& instance, Command next, VkPhysicalDevice handle, Structure* features) {
  next(handle, features);
  if (const PhysicalDevice* physical = queried(instance, handle))
    physical->hidden.clear_features(*features);
}

void report_vendor(Instance& instance, VkPhysicalDevice handle, std::uint32_t& vendor) {
  if (const PhysicalDevice* physical = queried(instance, handle))
    vendor = physical->engine->device_actions().reported_vendor.value_or(vendor);
}

void get_properties(Instance& instance, PFN_vkGetPhysicalDeviceProperties next,
                    VkPhysicalDevice handle, VkPhysicalDeviceProperties* properties) {
  next(handle, properties);
  report_vendor(instance, handle, properties->vendorID);
}

void get_properties2(Instance& instance, PFN_vkGetPhysicalDeviceProperties2 next,
                     VkPhysicalDevice handle, VkPhysicalDeviceProperties2* properties) {
  next(handle, properties);
  report_vendor(instance, handle, properties->properties.vendorID);
}

}  // namespace

extern const InstanceHooks feature_query_hooks{
    SHADERMEND_HOOK(vkGetPhysicalDeviceFeatures,
                    (get_features<PFN_vkGetPhysicalDeviceFeatures, VkPhysicalDeviceFeatures>)),
    SHADERMEND_PROMOTED_HOOK(
        vkGetPhysicalDeviceFeatures2, KHR,
        (get_features<PFN_vkGetPhysicalDeviceFeatures2, VkPhysicalDeviceFeatures2>)),
};

extern const InstanceHooks vendor_query_hooks{
    SHADERMEND_HOOK(vkGetPhysicalDeviceProperties, get_properties),
    SHADERMEND_PROMOTED_HOOK(vkGetPhysicalDeviceProperties2, KHR, get_properties2),
};

extern const InstanceHooks hidden_extension_hooks{
    SHADERMEND_HOOK(vkEnumerateDeviceExtensionProperties, enumerate_extensions),
};

}  // namespace shadermend::layer
