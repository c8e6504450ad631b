// Under the setting `live`, the process listens for the program's commands while it has a device.
#pragma once

namespace shadermend::layer {

struct Device;

// When this returns, the trial of a search that waits for the application is in force.
void start_control(const Device& device) noexcept;
void stop_control(const Device& device) noexcept;

}  // namespace shadermend::layer
