// What the Vulkan loader makes of the layer.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "launch/launch.hpp"

namespace shadermend {

struct LoaderView {
  bool has_loader = false;
  bool reads_settings_file = false;  // It is new enough for vk_loader_settings.json.
  bool finds_layer = false;
  std::string library;               // The copy that it loaded; empty if none.
  std::vector<std::string> devices;  // Each in the words of a rule.
  std::string trouble;               // Why it could not tell more.
};

// Layers loads no driver, and leaves `library` and `devices` empty.
enum class LoaderQuestion : std::uint8_t { Layers, Instance };

// Asks in a child process, since a loader reads its variables once and a driver may crash.
LoaderView ask_loader(const Variables& variables,
                      LoaderQuestion question = LoaderQuestion::Instance);

}  // namespace shadermend
