// Leaves the extensions that rules hide out of a device's list.
#include <algorithm>

#include "commands/table.hpp"
#include "device/physical_device.hpp"

namespace shadermend::layer {
namespace {

VkResult enumerate_extensions(Instance& instance, PFN_vkEnumerateDeviceExtensionProperties next,
                              VkPhysicalDevice handle, const char* layer, std::uint32_t* count,
                              VkExtensionProperties* properties) try {
  const PhysicalDevice& physical = physical_device_of(instance, handle);
  if ((layer != nullptr && *layer != 0) || physical.engine->hidden_extensions().empty()) {
    return next(handle, layer, count, properties);
  }

  std::vector<VkExtensionProperties> shown;
  if (const VkResult result = list_extensions(instance, handle, shown); result < 0) return result;
  std::erase_if(shown, [&](const auto& each) { return physical.hides(each.extensionName); });
  const auto total = static_cast<std::uint32_t>(shown.size());
  *count = properties == nullptr ? total : std::min(*count, total);
  if (properties != nullptr) std::copy_n(shown.begin(), *count, properties);
  return *count < total ? VK_INCOMPLETE : VK_SUCCESS;
} catch (const std::bad_alloc&) {
  return VK_ERROR_OUT_OF_HOST_MEMORY;
}

}  // namespace

extern const InstanceHooks hidden_extension_hooks{
    SHADERMEND_HOOK(vkEnumerateDeviceExtensionProperties, enumerate_extensions),
};

}  // namespace shadermend::layer
