// The extensions and features of a device that rules hide, with all that depends on them.
#pragma once

#include <vulkan/vulkan_core.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rules/device_actions.hpp"

namespace shadermend::layer {

class HiddenParts {
 public:
  HiddenParts() = default;
  // Throws std::bad_alloc.
  HiddenParts(const DeviceActions& actions, std::span<const VkExtensionProperties> offered,
              std::uint32_t api_version, std::uint32_t device_version);

  bool has_extensions() const { return !extensions_.empty(); }
  bool has_extension(std::string_view name) const;

  // Makes the hidden features false in what a query has filled in.
  void clear_features(VkPhysicalDeviceFeatures& features) const;
  void clear_features(VkPhysicalDeviceFeatures2& chain) const;
  // The name of a hidden feature that the application asks for; empty if there is none.
  std::string_view feature_in(const VkDeviceCreateInfo& info) const;

 private:
  bool has_feature(std::size_t field) const;
  void hide_feature(std::string_view name);
  // Returns whether it hid any.
  bool hide_dependants(std::span<const VkExtensionProperties> offered, std::uint32_t api_version);
  void hide_features_of_extensions(std::span<const VkExtensionProperties> offered);

  std::vector<std::string> extensions_;
  std::vector<std::size_t> features_;  // Positions in the table of every structure's members.
};

}  // namespace shadermend::layer
