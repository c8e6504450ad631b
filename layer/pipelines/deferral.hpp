#pragma once

#include <vulkan/vulkan_core.h>

namespace shadermend::layer {

// What the application gets from a call that the driver ran without its deferred operation.
inline VkResult not_deferred(VkDeferredOperationKHR operation, VkResult result) {
  return operation != VK_NULL_HANDLE && result == VK_SUCCESS ? VK_OPERATION_NOT_DEFERRED_KHR
                                                             : result;
}

}  // namespace shadermend::layer
