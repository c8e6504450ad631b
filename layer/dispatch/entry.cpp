#include "dispatch/entry.hpp"

#include <string_view>

#include "commands/shortcuts.hpp"
#include "commands/table.hpp"
#include "device/lifetime.hpp"

namespace shadermend::layer {

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_proc_addr(VkDevice handle,
                                                              const char* command) {
  if (handle == VK_NULL_HANDLE || command == nullptr) return nullptr;
  const std::string_view name = command;
  if (name == "vkGetDeviceProcAddr") return untyped(get_device_proc_addr);
  if (name == "vkDestroyDevice") return untyped(destroy_device);

  const Device& device = devices.at(handle);
  const PFN_vkVoidFunction next = device.next.GetDeviceProcAddr(handle, command);
  const PFN_vkVoidFunction hook = next != nullptr ? device.hooks.first(name) : nullptr;
  if (hook == nullptr) return next;
  const PFN_vkVoidFunction shortcut = device.shortcuts ? device.shortcuts->find(name) : nullptr;
  return shortcut != nullptr ? shortcut : hook;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_proc_addr(VkInstance handle,
                                                                const char* command) {
  if (command == nullptr) return nullptr;
  const std::string_view name = command;
  if (name == "vkGetInstanceProcAddr") return untyped(get_instance_proc_addr);
  if (name == "vkGetDeviceProcAddr") return untyped(get_device_proc_addr);
  if (name == "vkCreateInstance") return untyped(create_instance);
  if (name == "vkDestroyInstance") return untyped(destroy_instance);
  if (name == "vkCreateDevice") return untyped(create_device);
  if (name == "vkDestroyDevice") return untyped(destroy_device);
  // A layer above may ask before the instance has been created.
  if (handle == VK_NULL_HANDLE || !instances.find(handle)) return nullptr;

  const Instance& instance = instances.at(handle);
  const PFN_vkVoidFunction next = instance.next.GetInstanceProcAddr(handle, command);
  if (next == nullptr) return nullptr;
  PFN_vkVoidFunction hook = instance.hooks.first(name);
  if (hook == nullptr && instance.configuration) {
    // The device is not known, so the chain starts at the first hook that any device could want.
    hook = find_hook(device_hook_table(), name, [](const Hook<Device>&) { return true; });
  }
  return hook != nullptr ? hook : next;
}

}  // namespace shadermend::layer
