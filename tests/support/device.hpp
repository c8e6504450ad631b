// The device that tests run on. Any message from the validation layer fails the test.
#pragma once

#include "gpu/device.hpp"

namespace shadermend::test {

// Opened on first use, and shared by the tests of one executable.
gpu::Device& device();
// The next device() opens a new one, in the environment as it is by then.
void close_device();

// Skips the test unless the device has it. Names are Vulkan's: "shaderFloat64".
void need(std::string_view feature);
void need(Feature feature);

// The device's; all of them where no driver is installed.
Features device_features();

}  // namespace shadermend::test
