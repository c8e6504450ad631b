// Stands in for Fossilize and for overlays; a test copies it under each one's name. Beside that
// copy, NAME.seen gets the application's shader as it passes. NAME.built-in and NAME.heap get what
// the mock driver holds for a shader of its own, own.spv, kept in either kind of memory.
#include <dlfcn.h>
#include <vulkan/vk_layer.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <string_view>

#include "layer/driver/driver.hpp"

namespace {

using shadermend::mock::Code;

// It serves one instance and one device at a time.
VkInstance instance;
PFN_vkGetInstanceProcAddr next_instance_command;
PFN_vkGetDeviceProcAddr next_device_command;
std::array<std::uint32_t, 4096> built_in;

#define NEXT(device, name) reinterpret_cast<PFN_##name>(next_device_command(device, #name))

std::filesystem::path own_path() {
  Dl_info library{};
  dladdr(&instance, &library);
  return library.dli_fname;
}

void write(const char* extension, const Code& code) {
  std::ofstream(own_path().replace_extension(extension), std::ios::binary)
      .write(reinterpret_cast<const char*>(code.data()), std::ssize(code) * 4);
}

void create_own_shader(VkDevice device, std::uint32_t* memory, const char* extension) {
  std::ifstream file(own_path().replace_filename("own.spv"), std::ios::binary);
  file.read(reinterpret_cast<char*>(memory), sizeof built_in);
  if (file.gcount() == 0) return;
  const VkShaderModuleCreateInfo info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                      static_cast<std::size_t>(file.gcount()), memory};
  VkShaderModule module{};
  NEXT(device, vkCreateShaderModule)(device, &info, nullptr, &module);
  write(extension,
        shadermend::mock::shaders_in(device, shadermend::mock::handle_of(module)).at(0).code);
  NEXT(device, vkDestroyShaderModule)(device, module, nullptr);
}

template <class LoaderInfo>
auto take_link(const void* chain, VkStructureType type) {
  const auto* found = static_cast<const LoaderInfo*>(chain);
  while (found->sType != type || found->function != VK_LAYER_LINK_INFO) {
    found = static_cast<const LoaderInfo*>(found->pNext);
  }
  auto* info = const_cast<LoaderInfo*>(found);
  const auto link = *info->u.pLayerInfo;
  info->u.pLayerInfo = link.pNext;
  return link;
}

VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo* info,
                                               const VkAllocationCallbacks* allocator,
                                               VkInstance* handle) {
  next_instance_command = take_link<VkLayerInstanceCreateInfo>(
                              info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)
                              .pfnNextGetInstanceProcAddr;
  const VkResult result = reinterpret_cast<PFN_vkCreateInstance>(
      next_instance_command(VK_NULL_HANDLE, "vkCreateInstance"))(info, allocator, handle);
  instance = *handle;
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice physical,
                                             const VkDeviceCreateInfo* info,
                                             const VkAllocationCallbacks* allocator,
                                             VkDevice* handle) {
  const auto link =
      take_link<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
  next_device_command = link.pfnNextGetDeviceProcAddr;
  const VkResult result = reinterpret_cast<PFN_vkCreateDevice>(link.pfnNextGetInstanceProcAddr(
      instance, "vkCreateDevice"))(physical, info, allocator, handle);
  if (result != VK_SUCCESS) return result;
  create_own_shader(*handle, built_in.data(), ".built-in");
  create_own_shader(*handle, Code(built_in.size()).data(), ".heap");
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL create_module(VkDevice device, const VkShaderModuleCreateInfo* info,
                                             const VkAllocationCallbacks* allocator,
                                             VkShaderModule* module) {
  write(".seen", {info->pCode, info->pCode + info->codeSize / 4});
  return NEXT(device, vkCreateShaderModule)(device, info, allocator, module);
}

#define OFFER(command, function) \
  if (name == #command) return reinterpret_cast<PFN_vkVoidFunction>(function)

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL device_command(VkDevice device, const char* command) {
  const std::string_view name = command;
  OFFER(vkGetDeviceProcAddr, device_command);
  OFFER(vkCreateShaderModule, create_module);
  return next_device_command(device, command);
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL instance_command(VkInstance handle, const char* command) {
  const std::string_view name = command;
  OFFER(vkGetInstanceProcAddr, instance_command);
  OFFER(vkGetDeviceProcAddr, device_command);
  OFFER(vkCreateInstance, create_instance);
  OFFER(vkCreateDevice, create_device);
  return handle != VK_NULL_HANDLE ? next_instance_command(handle, command) : nullptr;
}

}  // namespace

extern "C" __attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* pVersionStruct) {
  pVersionStruct->loaderLayerInterfaceVersion = 2;
  pVersionStruct->pfnGetInstanceProcAddr = instance_command;
  pVersionStruct->pfnGetDeviceProcAddr = device_command;
  pVersionStruct->pfnGetPhysicalDeviceProcAddr = nullptr;
  return VK_SUCCESS;
}
