#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace shadermend {

// Who is running, and on what. A rule's key for something unknown does not match.
struct Target {
  struct Device {
    std::string name;
    std::uint32_t vendor_id = 0;
    std::uint32_t device_id = 0;
    std::uint32_t driver_id = 0;  // VkDriverId; 0 if the driver does not say.
    std::uint32_t driver_version = 0;
    std::string driver_info;
  };

  std::optional<std::string> app;
  std::optional<std::string> engine;
  std::optional<std::string> exe;  // The file name, without its folder.
  std::optional<Device> device;
};

}  // namespace shadermend
