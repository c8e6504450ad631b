// Where the Vulkan loader looks for its files.
#pragma once

#include <vector>

#include "os/files.hpp"

namespace shadermend {

// XDG_DATA_DIRS, or its default.
std::string system_data_folders();
// The folders that may hold a folder `vulkan`, in the order in which the loader searches them.
std::vector<Path> loader_folders(const std::string& data_folders = system_data_folders());

}  // namespace shadermend
