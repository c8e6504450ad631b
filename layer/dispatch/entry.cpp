// The library's one export, and which commands the layer takes part in.
#include <vulkan/vk_layer.h>

#include <initializer_list>

#include "device/device.hpp"
#include "device/instance.hpp"
#include "dispatch/hooks.hpp"

namespace shadermend::layer {
namespace {

using Part = PFN_vkVoidFunction (*)(std::string_view name);

PFN_vkVoidFunction first_hook(std::string_view name, std::initializer_list<Part> parts) {
  for (const Part part : parts) {
    if (const PFN_vkVoidFunction hook = part(name)) return hook;
  }
  return nullptr;
}

PFN_vkVoidFunction route_hook(std::string_view name) {
  // clang-format off
  return first_hook(name, {
      shader_module_hook, graphics_pipeline_hook, compute_pipeline_hook, ray_tracing_hook,
      pipeline_hook, module_identifier_hook, object_name_hook,
      shader_object_hook, shader_binary_hook,
      pipeline_binary_hook,
  });
  // clang-format on
}

PFN_vkVoidFunction count_hook(std::string_view name) {
  return first_hook(name, {count_layout_hook, count_command_buffer_hook, count_descriptor_hook,
                           count_dispatch_hook, count_indirect_buffer_hook});
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_proc_addr(VkDevice handle, const char* name) {
  if (handle == VK_NULL_HANDLE || name == nullptr) return nullptr;
  if (std::string_view(name) == "vkGetDeviceProcAddr") {
    return reinterpret_cast<PFN_vkVoidFunction>(get_device_proc_addr);
  }
  const Device& device = devices.at(handle);
  const PFN_vkVoidFunction next = device.next.GetDeviceProcAddr(handle, name);
  if (next == nullptr) return nullptr;

  PFN_vkVoidFunction hook = device_hook(name);
  if (hook == nullptr && device.active()) hook = route_hook(name);
  if (hook == nullptr && device.counts) hook = count_hook(name);
  return hook != nullptr ? hook : next;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_proc_addr(VkInstance handle,
                                                                const char* command) {
  if (command == nullptr) return nullptr;
  const std::string_view name = command;
  SHADERMEND_HOOK(vkGetInstanceProcAddr, get_instance_proc_addr);
  SHADERMEND_HOOK(vkGetDeviceProcAddr, get_device_proc_addr);
  PFN_vkVoidFunction hook = first_hook(name, {instance_hook, device_hook});
  // A layer above may ask before the instance has been created.
  if (hook != nullptr || handle == VK_NULL_HANDLE || !instances.find(handle)) return hook;

  const Instance& instance = instances.at(handle);
  const PFN_vkVoidFunction next = instance.next.GetInstanceProcAddr(handle, command);
  if (next == nullptr || !instance.log) return next;
  hook = first_hook(name, {messenger_hook, tooling_hook});
  if (hook == nullptr && instance.configuration) {
    hook = first_hook(name, {hidden_extensions_hook, cache_properties_hook, route_hook});
  }
  return hook != nullptr ? hook : next;
}

}  // namespace
}  // namespace shadermend::layer

// The parameter is named as in the loader's header.
extern "C" __attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* pVersionStruct) {
  constexpr std::uint32_t kInterfaceVersion = 2;
  if (pVersionStruct->loaderLayerInterfaceVersion < kInterfaceVersion) {
    return VK_ERROR_INITIALIZATION_FAILED;
  }
  pVersionStruct->loaderLayerInterfaceVersion = kInterfaceVersion;
  pVersionStruct->pfnGetInstanceProcAddr = shadermend::layer::get_instance_proc_addr;
  pVersionStruct->pfnGetDeviceProcAddr = shadermend::layer::get_device_proc_addr;
  pVersionStruct->pfnGetPhysicalDeviceProcAddr = nullptr;
  return VK_SUCCESS;
}
