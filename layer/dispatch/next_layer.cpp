#include "dispatch/next_layer.hpp"

#include <array>
#include <string_view>

namespace shadermend::layer {
namespace {

PFN_vkVoidFunction device_command(VkDevice device, PFN_vkGetDeviceProcAddr get, const char* name) {
  constexpr std::string_view kSuffix = "KHR";
  const std::string_view text = name;
  const PFN_vkVoidFunction command = get(device, name);
  if (command != nullptr || !text.ends_with(kSuffix)) return command;
  std::array<char, 64> core_name{};
  text.copy(core_name.data(), text.size() - kSuffix.size());
  return get(device, core_name.data());
}

}  // namespace

void InstanceCommands::load(VkInstance instance, PFN_vkGetInstanceProcAddr get) {
  GetInstanceProcAddr = get;
#define SHADERMEND_LOAD(command) \
  command = reinterpret_cast<PFN_vk##command>(get(instance, "vk" #command));
  SHADERMEND_INSTANCE_COMMANDS(SHADERMEND_LOAD)
#undef SHADERMEND_LOAD
}

void DeviceCommands::load(VkDevice device, PFN_vkGetDeviceProcAddr get) {
  GetDeviceProcAddr = get;
#define SHADERMEND_LOAD(command) \
  command = reinterpret_cast<PFN_vk##command>(device_command(device, get, "vk" #command));
  SHADERMEND_DEVICE_COMMANDS(SHADERMEND_LOAD)
#undef SHADERMEND_LOAD
}

}  // namespace shadermend::layer
