// How the loader finds the mock's commands.
#include <cstdlib>

#include "internal.hpp"

namespace shadermend::mock {
namespace {

const Command* find_command(std::string_view name) {
  static const auto table = [] {
    std::map<std::string_view, Command> all;
    for (const Commands& part :
         {instance_commands(), device_commands(), command_buffer_commands(), pipeline_commands(),
          shader_object_commands(), binary_commands()}) {
      for (const Command& command : part) all.emplace(command.name, command);
    }
    return all;
  }();
  const auto found = table.find(name);
  return found == table.end() ? nullptr : &found->second;
}

// Tests compare the addresses of the other recording and queue commands, and never call them.
VKAPI_ATTR void VKAPI_CALL never_called() { std::abort(); }

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL GetDeviceProcAddr(VkDevice device, const char* name) {
  return own_command(device, name);
}

}  // namespace

PFN_vkVoidFunction own_command(VkDevice device, const char* name) {
  const std::string_view text = name;
  if (text == "vkGetDeviceProcAddr") return MOCK_COMMAND(GetDeviceProcAddr).function;
  const Command* command = find_command(text);
  if (command == nullptr) {
    return text.starts_with("vkCmd") || text.starts_with("vkQueue") ? never_called : nullptr;
  }
  const bool enabled = device == VK_NULL_HANDLE || command->extension.empty() ||
                       device_of(device).extensions.contains(command->extension);
  return enabled ? command->function : nullptr;
}

}  // namespace shadermend::mock

extern "C" {

[[gnu::visibility("default")]] VKAPI_ATTR VkResult VKAPI_CALL
vk_icdNegotiateLoaderICDInterfaceVersion(std::uint32_t* version) {
  *version = std::min<std::uint32_t>(*version, 5);
  return VK_SUCCESS;
}

[[gnu::visibility("default")]] VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL
vk_icdGetInstanceProcAddr(VkInstance, const char* name) {
  return shadermend::mock::own_command(VK_NULL_HANDLE, name);
}

[[gnu::visibility("default")]] VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL
vk_icdGetPhysicalDeviceProcAddr(VkInstance, const char*) {
  return nullptr;
}
}
