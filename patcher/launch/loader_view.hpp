// What the Vulkan loader makes of the layer.
#pragma once

#include <string>
#include <vector>

#include "launch/launch.hpp"

namespace shadermend {

struct LoaderView {
  bool finds_layer = false;
  std::string library;               // The copy that it loaded; empty if none.
  std::vector<std::string> devices;  // Each in the words of a rule.
  std::string trouble;               // Why it could not tell more.
};

// Asks in a child process, since a loader reads its variables once and a driver may crash.
LoaderView ask_loader(const Variables& variables);

}  // namespace shadermend
