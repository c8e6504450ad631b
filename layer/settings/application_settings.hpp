// VK_EXT_layer_settings: settings that the application gives when it creates its instance.
#pragma once

#include "engine/setting_values.hpp"

namespace shadermend::layer {

// From an instance's pNext chain.
SettingValues read_application_settings(const void* chain);

}  // namespace shadermend::layer
