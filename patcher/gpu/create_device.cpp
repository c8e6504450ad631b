// Loads Vulkan and picks the device.
#include <dlfcn.h>
#include <strings.h>

#include "gpu/vulkan.hpp"

namespace shadermend::gpu {
namespace {

PFN_vkGetInstanceProcAddr load_vulkan() {
  // Never closed: drivers leave threads and exit handlers behind.
  void* library = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw Unavailable(std::string("no Vulkan loader: ") + dlerror());
  return reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(library, "vkGetInstanceProcAddr"));
}

VKAPI_ATTR VkBool32 VKAPI_CALL forward_message(VkDebugUtilsMessageSeverityFlagBitsEXT,
                                               VkDebugUtilsMessageTypeFlagsEXT,
                                               const VkDebugUtilsMessengerCallbackDataEXT* data,
                                               void* options) {
  static_cast<DeviceOptions*>(options)->on_validation_message(data->pMessage);
  return VK_FALSE;
}

void create_instance(Device::State& state) {
  const PFN_vkGetInstanceProcAddr find = load_vulkan();
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pApplicationName = state.options.application.c_str(),
                                      .apiVersion = VK_API_VERSION_1_3};
  VkInstanceCreateInfo create{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                              .pApplicationInfo = &application};

  const bool validate = static_cast<bool>(state.options.on_validation_message);
  const char* layer = "VK_LAYER_KHRONOS_validation";
  const char* extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
  if (validate) {
    create.enabledLayerCount = create.enabledExtensionCount = 1;
    create.ppEnabledLayerNames = &layer;
    create.ppEnabledExtensionNames = &extension;
  }
  const VkResult result = reinterpret_cast<PFN_vkCreateInstance>(
      find(VK_NULL_HANDLE, "vkCreateInstance"))(&create, nullptr, &state.instance);
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER) throw Unavailable("no Vulkan driver is installed");
  if (result == VK_ERROR_LAYER_NOT_PRESENT) throw Unavailable("no validation layer is installed");
  check(result, "vkCreateInstance");

#define SHADERMEND_LOAD(name) \
  state.vk.name = reinterpret_cast<PFN_vk##name>(find(state.instance, "vk" #name));
  SHADERMEND_VULKAN_COMMANDS(SHADERMEND_LOAD)
#undef SHADERMEND_LOAD

  if (!validate) return;
  const VkDebugUtilsMessengerCreateInfoEXT messenger{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
      .pfnUserCallback = forward_message,
      .pUserData = &state.options};
  check(
      state.vk.CreateDebugUtilsMessengerEXT(state.instance, &messenger, nullptr, &state.messenger),
      "vkCreateDebugUtilsMessengerEXT");
}

int preference(VkPhysicalDeviceType type) {
  switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return 3;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return 2;
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return 0;
    default: return 1;
  }
}

VkPhysicalDevice pick_device(const Device::State& state) {
  const auto devices = enumerate<VkPhysicalDevice>([&](Word* count, auto* out) {
    state.vk.EnumeratePhysicalDevices(state.instance, count, out);
  });
  if (devices.empty()) throw Unavailable("no Vulkan driver found a device");

  const std::string& wanted = state.options.device;
  // A longer number is a model's, such as 4090.
  const bool by_index = wanted.size() <= 2 && !wanted.empty() &&
                        wanted.find_first_not_of("0123456789") == std::string::npos;
  VkPhysicalDevice best = VK_NULL_HANDLE;
  int best_preference = -1;
  int matches = 0;
  std::string listing;
  for (std::size_t index = 0; index < devices.size(); ++index) {
    VkPhysicalDeviceProperties properties;
    state.vk.GetPhysicalDeviceProperties(devices[index], &properties);
    listing +=
        (index == 0 ? " " : ", ") + std::to_string(index) + " '" + properties.deviceName + "'";
    if (by_index ? std::stoul(wanted) != index
                 : strcasestr(properties.deviceName, wanted.c_str()) == nullptr) {
      continue;
    }
    ++matches;
    if (preference(properties.deviceType) > best_preference) {
      best = devices[index];
      best_preference = preference(properties.deviceType);
    }
  }
  if (matches == 1 || wanted.empty()) return best;
  throw Unavailable((matches == 0 ? "no device matches '" : "several devices match '") + wanted +
                    "'; the devices are:" + listing);
}

DeviceInfo describe(const Device::State& state) {
  VkPhysicalDeviceProperties basic;
  state.vk.GetPhysicalDeviceProperties(state.physical, &basic);
  if (basic.apiVersion < VK_API_VERSION_1_1) {
    throw Unavailable(std::string(basic.deviceName) + " has only Vulkan 1.0, and 1.1 is needed");
  }
  VkPhysicalDeviceDriverProperties driver{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
  VkPhysicalDeviceSubgroupProperties subgroup{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES,
      basic.apiVersion >= VK_API_VERSION_1_2 ? &driver : nullptr};
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &subgroup};
  state.vk.GetPhysicalDeviceProperties2(state.physical, &all);

  DeviceInfo info;
  info.name = basic.deviceName;
  info.vendor_id = basic.vendorID;
  info.device_id = basic.deviceID;
  info.driver_id = driver.driverID;
  info.driver_version = basic.driverVersion;
  info.driver_info = driver.driverInfo;
  info.is_cpu = basic.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
  info.api_version = basic.apiVersion;
  info.subgroup_size = subgroup.subgroupSize;
  return info;
}

Word pick_queue_family(const Device::State& state) {
  const auto families = enumerate<VkQueueFamilyProperties>([&](Word* count, auto* out) {
    state.vk.GetPhysicalDeviceQueueFamilyProperties(state.physical, count, out);
  });
  constexpr VkQueueFlags kBoth = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
  for (Word family = 0; family < families.size(); ++family) {
    if ((families[family].queueFlags & kBoth) == kBoth) return family;
  }
  throw Unavailable(state.info.name + " has no queue for both graphics and compute");
}

const char* name_of(VkResult result) {
  switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY: return "out of host memory";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY: return "out of device memory";
    case VK_ERROR_INITIALIZATION_FAILED: return "initialization failed";
    case VK_ERROR_DEVICE_LOST: return "the device was lost";
    default: return "an error";
  }
}

}  // namespace

void check(VkResult result, const char* call) {
  if (result >= 0) return;
  throw Error(std::string(call) + " failed: " + name_of(result) + " (" + std::to_string(result) +
              ")");
}

Device::State::~State() {
  if (device != VK_NULL_HANDLE) vk.DestroyDevice(device, nullptr);
  if (messenger != VK_NULL_HANDLE) vk.DestroyDebugUtilsMessengerEXT(instance, messenger, nullptr);
  if (instance != VK_NULL_HANDLE) vk.DestroyInstance(instance, nullptr);
}

void Device::State::open(const DeviceOptions& its_options, void (*create)(State&)) {
  options = its_options;
  create_instance(*this);
  physical = pick_device(*this);
  info = describe(*this);
  queue_family = pick_queue_family(*this);
  create(*this);
  vk.GetDeviceQueue(device, queue_family, 0, &queue);
}

Device::Device(const DeviceOptions& options) : state_(std::make_unique<State>()) {
  state_->open(options, create_device);
}

Device::~Device() = default;

const DeviceInfo& Device::info() const { return state_->info; }

bool Device::has(std::string_view name) const { return state_->enabled.contains(name); }

Features Device::features() const { return state_->features(); }

Features Device::State::features() const {
  Features features;
  for (std::size_t index = 0; index < kFeatureNames.size(); ++index) {
    if (enabled.contains(kFeatureNames[index])) features.add(static_cast<Feature>(index));
  }
  return features;
}

}  // namespace shadermend::gpu
