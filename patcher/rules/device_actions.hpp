// What rules change in the device that the application sees.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace shadermend {

struct DeviceActions {
  bool operator==(const DeviceActions&) const = default;
  bool empty() const { return *this == DeviceActions(); }
  // Those of a later rule, whose vendor wins.
  void add(const DeviceActions& later) {
    hidden_extensions.insert(hidden_extensions.end(), later.hidden_extensions.begin(),
                             later.hidden_extensions.end());
    hidden_features.insert(hidden_features.end(), later.hidden_features.begin(),
                           later.hidden_features.end());
    if (later.reported_vendor) reported_vendor = later.reported_vendor;
  }

  std::vector<std::string> hidden_extensions;
  std::vector<std::string> hidden_features;  // As Vulkan spells them.
  std::optional<std::uint32_t> reported_vendor;
};

// Such as "hiding shaderFloat16".
std::string actions_text(const DeviceActions& actions);

}  // namespace shadermend
