// Entry points that take the most frequent commands past their hooks while none has work to do.
#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <string_view>

namespace shadermend::layer {

struct Device;

// One device's share in them. A shortcut does not look for its device, so devices can have it at
// the same time only if they have the same function beneath the layer. Others get their first hook.
class Shortcuts {
 public:
  static constexpr std::size_t kCommands = 25;

  Shortcuts() = default;
  ~Shortcuts();
  Shortcuts(const Shortcuts&) = delete;
  Shortcuts& operator=(const Shortcuts&) = delete;

  // Call once the device's hooks are linked.
  void open(const Device& device) noexcept;
  // Null if the device has none for that command.
  PFN_vkVoidFunction find(std::string_view command) const;
  PFN_vkVoidFunction first_hook(std::size_t index) const { return first_hooks_[index]; }

 private:
  std::array<PFN_vkVoidFunction, kCommands> first_hooks_{};
  PFN_vkVoidFunction bind_ = nullptr;
};

}  // namespace shadermend::layer
