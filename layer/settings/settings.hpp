#pragma once

#include <vulkan/vulkan_core.h>

#include <string>
#include <vector>

#include "engine/engine.hpp"

namespace shadermend::layer {

struct LayerSettings {
  Settings engine;
  LogLevel log_level = LogLevel::Warn;
  std::string log_file;
  std::string file;  // The settings file in force, if there is one.
  bool file_is_in_current_folder = false;
  std::vector<std::string> warnings;
};

// Each setting is from the environment, else vk_layer_settings.txt, else the application.
LayerSettings read_settings(const VkInstanceCreateInfo& info);

}  // namespace shadermend::layer
