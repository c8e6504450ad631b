// Follows the application's VK_EXT_debug_utils messengers.
#include "commands/table.hpp"
#include "device/instance.hpp"

namespace shadermend::layer {
namespace {

VkResult create_messenger(Instance& instance, PFN_vkCreateDebugUtilsMessengerEXT next,
                          VkInstance handle, const VkDebugUtilsMessengerCreateInfoEXT* info,
                          const VkAllocationCallbacks* allocator,
                          VkDebugUtilsMessengerEXT* messenger) {
  const VkResult result = next(handle, info, allocator, messenger);
  try {
    if (result == VK_SUCCESS) instance.messengers.add(*messenger, *info);
  } catch (const std::bad_alloc&) {
    instance.log->warn("out of memory: a debug messenger will not get the layer's warnings");
  }
  return result;
}

void destroy_messenger(Instance& instance, PFN_vkDestroyDebugUtilsMessengerEXT next,
                       VkInstance handle, VkDebugUtilsMessengerEXT messenger,
                       const VkAllocationCallbacks* allocator) {
  if (messenger != VK_NULL_HANDLE) instance.messengers.remove(messenger);
  next(handle, messenger, allocator);
}

}  // namespace

extern const InstanceHooks messenger_hooks{
    SHADERMEND_HOOK(vkCreateDebugUtilsMessengerEXT, create_messenger),
    SHADERMEND_HOOK(vkDestroyDebugUtilsMessengerEXT, destroy_messenger),
};

}  // namespace shadermend::layer
