// Follows the application's VK_EXT_debug_utils messengers.
#include "device/instance.hpp"
#include "dispatch/hooks.hpp"

namespace shadermend::layer {
namespace {

VKAPI_ATTR VkResult VKAPI_CALL create_messenger(VkInstance handle,
                                                const VkDebugUtilsMessengerCreateInfoEXT* info,
                                                const VkAllocationCallbacks* allocator,
                                                VkDebugUtilsMessengerEXT* messenger) {
  Instance& instance = instances.at(handle);
  const VkResult result =
      instance.next.CreateDebugUtilsMessengerEXT(handle, info, allocator, messenger);
  try {
    if (result == VK_SUCCESS) instance.messengers.add(*messenger, *info);
  } catch (const std::bad_alloc&) {
    instance.log->warn("out of memory: a debug messenger will not get the layer's warnings");
  }
  return result;
}

VKAPI_ATTR void VKAPI_CALL destroy_messenger(VkInstance handle, VkDebugUtilsMessengerEXT messenger,
                                             const VkAllocationCallbacks* allocator) {
  Instance& instance = instances.at(handle);
  if (messenger != VK_NULL_HANDLE) instance.messengers.remove(messenger);
  instance.next.DestroyDebugUtilsMessengerEXT(handle, messenger, allocator);
}

}  // namespace

PFN_vkVoidFunction messenger_hook(std::string_view name) {
  SHADERMEND_HOOK(vkCreateDebugUtilsMessengerEXT, create_messenger);
  SHADERMEND_HOOK(vkDestroyDebugUtilsMessengerEXT, destroy_messenger);
  return nullptr;
}

}  // namespace shadermend::layer
