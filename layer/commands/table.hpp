// Which features take part in which commands.
#pragma once

#include "device/device.hpp"

namespace shadermend::layer {

using InstanceHooks = Hooks<Instance>;
using DeviceHooks = Hooks<Device>;

// The commands that create and destroy instances and devices are not in these.
HookTable<Instance> instance_hook_table();
HookTable<Device> device_hook_table();

}  // namespace shadermend::layer
