// Devices on the real loader, with and without the layer.
#pragma once

#include <memory>

#include "bench/modules.hpp"
#include "gpu/vulkan.hpp"
#include "os/process.hpp"

namespace shadermend::bench {

using Device = std::shared_ptr<gpu::Device>;

PFN_vkVoidFunction device_command(const Device& device, const char* name);

Device bare_device();
// Throws unless the layer has loaded.
Device layered_device(const char* patches);
// The variables hold only while the device is made.
Device device_with(Variables variables, const std::function<Device()>& make);

// It is a compute module that needs nothing unusual, and the device accepts it.
bool makes_pipeline(const Device& device, Words module);
// Creates and destroys each one's module and pipeline.
std::function<void()> creating_pipelines(const Device& device, const Modules& modules);
// Creates and destroys each module.
std::function<void()> creating_modules(const Device& device, const Modules& modules);

}  // namespace shadermend::bench
