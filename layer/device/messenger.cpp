#include "device/messenger.hpp"

#include "device/own_work.hpp"
#include "support/arrays.hpp"
#include "support/chain.hpp"

namespace shadermend::layer {
namespace {

constexpr auto kSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT;
constexpr auto kType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT;

void send(PFN_vkDebugUtilsMessengerCallbackEXT callback, void* user_data, const std::string& line) {
  const VkDebugUtilsMessengerCallbackDataEXT data{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CALLBACK_DATA_EXT,
      .pMessageIdName = "shadermend",
      .pMessage = line.c_str()};
  callback(kSeverity, kType, &data, user_data);
}

}  // namespace

void Messengers::start(const VkInstanceCreateInfo& info) {
  enabled_ = enables_extension(info, VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
  const void* chain = info.pNext;
  while (const auto* messenger = find_in_chain<VkDebugUtilsMessengerCreateInfoEXT>(
             chain, VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT)) {
    add(VK_NULL_HANDLE, *messenger);
    chain = messenger->pNext;
  }
}

void Messengers::enter(Phase phase) {
  const std::lock_guard lock(mutex_);
  phase_ = phase;
}

void Messengers::add(VkDebugUtilsMessengerEXT handle,
                     const VkDebugUtilsMessengerCreateInfoEXT& info) {
  if ((info.messageSeverity & kSeverity) == 0 || (info.messageType & kType) == 0) return;
  std::vector<std::string> unheard;
  {
    const std::lock_guard lock(mutex_);
    messengers_.push_back({handle, info.pfnUserCallback, info.pUserData});
    unheard.swap(unheard_);
  }
  for (const std::string& line : unheard) send(info.pfnUserCallback, info.pUserData, line);
}

void Messengers::remove(VkDebugUtilsMessengerEXT handle) {
  const std::lock_guard lock(mutex_);
  std::erase_if(messengers_, [&](const Messenger& each) { return each.handle == handle; });
}

void Messengers::warn(const std::string& line) {
  // Wine's callbacks can run only on its own threads.
  if (!enabled_ || is_trying_live_change) return;
  std::vector<Messenger> listening;
  {
    const std::lock_guard lock(mutex_);
    // At exit, what a callback uses may be gone.
    if (phase_ == Phase::Exit) return;
    for (const Messenger& each : messengers_) {
      if ((each.handle != VK_NULL_HANDLE) == (phase_ == Phase::Life)) listening.push_back(each);
    }
    if (listening.empty() && phase_ == Phase::Creation) unheard_.push_back(line);
  }
  for (const Messenger& each : listening) send(each.callback, each.user_data, line);
}

}  // namespace shadermend::layer
