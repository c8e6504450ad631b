// vk_layer_settings.txt, which Vulkan Configurator writes: lines of "shadermend_patch.KEY = VALUE".
#pragma once

#include <string>

#include "engine/setting_values.hpp"

namespace shadermend {

struct SettingsFile {
  std::string path;  // Absolute. Empty if no file has a line for this layer.
  // Anything that was unpacked there can have brought it, so its paths have been left out.
  bool is_in_current_folder = false;
  SettingValues values;
};

// The one that the layer takes in this process's environment and folder.
SettingsFile read_settings_file();

}  // namespace shadermend
