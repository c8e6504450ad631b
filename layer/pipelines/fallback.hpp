// When the driver gets the application's code after all, and what the user is told.
#pragma once

#include "device/device.hpp"

namespace shadermend::layer {

// Errors that may be the driver's verdict on patched code. Compilers report failure as any of them.
constexpr bool may_be_rejection(VkResult result) {
  return result < 0 && result != VK_ERROR_DEVICE_LOST;
}

void warn_of_rejection(const Device& device, std::span<const Words> originals,
                       VkResult result) noexcept;
// A module that was changed and not kept leaves nothing to try again with. Says so, once,
// and has later ones kept.
void warn_of_failure_without_original(Device& device, VkResult result) noexcept;
void warn_of_no_memory(const Device& device) noexcept;

}  // namespace shadermend::layer
