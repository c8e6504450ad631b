// When a device's diagnosis starts and ends.
#pragma once

#include "device/device.hpp"

namespace shadermend::layer {

// If the settings ask for it, gives the new device its diagnosis, or records why it can have none.
// `info` is the application's own.
void start_diagnosis(Device& device, const VkDeviceCreateInfo& info) noexcept;
// Before the driver destroys the device.
void end_diagnosis(Device& device) noexcept;
// For the devices that the application did not destroy before their instance.
void stop_diagnoses(const Instance& instance) noexcept;

}  // namespace shadermend::layer
