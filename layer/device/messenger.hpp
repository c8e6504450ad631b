// Passes the layer's warnings to the application's VK_EXT_debug_utils messengers.
#pragma once

#include <vulkan/vulkan_core.h>

#include <mutex>
#include <string>
#include <vector>

namespace shadermend::layer {

class Messengers {
 public:
  // Those in `info` listen while the instance is being created and destroyed.
  void start(const VkInstanceCreateInfo& info);
  enum class Phase : std::uint8_t { Creation, Life, Destruction, Exit };
  void enter(Phase phase);

  void add(VkDebugUtilsMessengerEXT handle, const VkDebugUtilsMessengerCreateInfoEXT& info);
  void remove(VkDebugUtilsMessengerEXT handle);
  void warn(const std::string& line);

 private:
  struct Messenger {
    VkDebugUtilsMessengerEXT handle;  // Null for one in the instance's create-info.
    PFN_vkDebugUtilsMessengerCallbackEXT callback;
    void* user_data;
  };

  std::mutex mutex_;
  bool enabled_ = false;
  Phase phase_ = Phase::Creation;
  std::vector<Messenger> messengers_;
  // Mistakes in the settings come to light before most applications have a messenger.
  std::vector<std::string> unheard_;
};

}  // namespace shadermend::layer
