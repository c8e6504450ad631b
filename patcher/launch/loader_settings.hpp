// The files, as Vulkan Configurator writes them, that tell the loader which layers it may load.
#pragma once

#include <string>
#include <vector>

#include "os/files.hpp"

namespace shadermend {

struct LoaderSettings {
  // For one program's path, or for all others if `program` is empty.
  struct Entry {
    std::string program;
    bool allows_layer = true;
  };

  // The entry that the loader takes for the program with this real path; null if there is none.
  const Entry* entry_for(const Path& program) const;

  Path file;
  // The manifest of VK_LAYER_LUNARG_override. Else it is vk_loader_settings.json, which only newer
  // loaders read.
  bool is_override_layer = false;
  std::vector<Entry> entries;
};

// A file that cannot be read is left out, since the loader passes over it too.
std::vector<LoaderSettings> read_loader_settings();

}  // namespace shadermend
