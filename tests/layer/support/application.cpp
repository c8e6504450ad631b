#include "layer/support/application.hpp"

#include <algorithm>
#include <string_view>

#include "layer/support/sealed.hpp"

namespace shadermend::layer_test {

Instance::Instance(const InstanceOptions& options) : allocator_(options.allocator) {
  Sealed memory;
  const auto* info = memory.seal(VkInstanceCreateInfo{
      .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
      .pNext = options.next,
      .pApplicationInfo =
          memory.put(VkApplicationInfo{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                       .pApplicationName = memory.put_text(options.name),
                                       .apiVersion = options.api_version}),
      .enabledLayerCount = static_cast<std::uint32_t>(options.layers.size()),
      .ppEnabledLayerNames = memory.put(options.layers),
      .enabledExtensionCount = static_cast<std::uint32_t>(options.extensions.size()),
      .ppEnabledExtensionNames = memory.put(options.extensions)});
  if (const VkResult result = vkCreateInstance(info, allocator_, &instance_)) {
    throw CreationFailed(result);
  }
}

VkPhysicalDevice Instance::physical_device() const {
  std::uint32_t count = 1;
  VkPhysicalDevice device{};
  const VkResult result = vkEnumeratePhysicalDevices(instance_, &count, &device);
  if (device == VK_NULL_HANDLE) throw CreationFailed(result);
  return device;
}

std::vector<VkExtensionProperties> Instance::device_extensions() const {
  std::uint32_t count = 0;
  vkEnumerateDeviceExtensionProperties(physical_device(), nullptr, &count, nullptr);
  std::vector<VkExtensionProperties> extensions(count);
  vkEnumerateDeviceExtensionProperties(physical_device(), nullptr, &count, extensions.data());
  return extensions;
}

bool Instance::has_device_extension(const char* name) const {
  const auto extensions = device_extensions();
  return std::any_of(extensions.begin(), extensions.end(), [&](const auto& extension) {
    return std::string_view(name) == extension.extensionName;
  });
}

Messages::Messages(VkDebugUtilsMessageSeverityFlagsEXT severities)
    : info{.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
           .messageSeverity = severities,
           .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT |
                          VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
           .pUserData = this} {
  info.pfnUserCallback = [](VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                            const VkDebugUtilsMessengerCallbackDataEXT* data, void* self) {
    static_cast<Messages*>(self)->texts.emplace_back(data->pMessage);
    return VK_FALSE;
  };
}

Messenger::Messenger(VkInstance instance, Messages& messages) : instance_(instance) {
  const auto create = reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(
      vkGetInstanceProcAddr(instance, "vkCreateDebugUtilsMessengerEXT"));
  if (const VkResult result = create(instance, &messages.info, nullptr, &messenger_)) {
    throw CreationFailed(result);
  }
}

Messenger::~Messenger() {
  const auto destroy = reinterpret_cast<PFN_vkDestroyDebugUtilsMessengerEXT>(
      vkGetInstanceProcAddr(instance_, "vkDestroyDebugUtilsMessengerEXT"));
  destroy(instance_, messenger_, nullptr);
}

Device::Device(const Instance& instance, const DeviceOptions& options)
    : allocator_(options.allocator) {
  Sealed memory;
  const auto* info = memory.seal(VkDeviceCreateInfo{
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = options.next,
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = memory.put(VkDeviceQueueCreateInfo{
          VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, memory.put(1.0f)}),
      .enabledExtensionCount = static_cast<std::uint32_t>(options.extensions.size()),
      .ppEnabledExtensionNames = memory.put(options.extensions),
      .pEnabledFeatures = options.features ? memory.put(*options.features) : nullptr});
  if (const VkResult result =
          vkCreateDevice(instance.physical_device(), info, allocator_, &device_)) {
    throw CreationFailed(result);
  }
}

}  // namespace shadermend::layer_test
