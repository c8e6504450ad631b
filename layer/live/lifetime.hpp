// The start and the end of a device under the setting `live`. Without it, these do nothing.
#pragma once

#include "device/device.hpp"

namespace shadermend::layer {

// The one to create and destroy a device with. The driver must not call the application's on the
// layer's threads, or after the application has destroyed an object that the layer keeps.
const VkAllocationCallbacks* device_allocator(const Instance& instance,
                                              const VkAllocationCallbacks* given);

// After the driver has created it, and before its hooks are linked.
void start_live(Device& device, const VkDeviceCreateInfo& info) noexcept;
// While its hooks can still be called.
void end_live(Device& device) noexcept;
// For devices that the application leaves behind with their instance.
void stop_live(const Instance& instance) noexcept;

}  // namespace shadermend::layer
