// The library's one export, and the layer's place in the chain.
//
// Steam shares what Fossilize records with other players, so it must record the game's own shaders.
// But the loader orders the layers of one folder as the file system lists them, and Steam's
// container puts all in one. So where Fossilize comes later, the layer links itself in just below
// it, and the commands here only forward. Every other layer keeps its place and gets a usual chain.
#include <dlfcn.h>
#include <vulkan/vk_layer.h>

#include <cstring>
#include <string_view>

#include "device/device.hpp"
#include "device/lifetime.hpp"
#include "dispatch/entry.hpp"
#include "os/environment.hpp"

namespace shadermend::layer {
namespace {

bool is_fossilize(PFN_vkGetInstanceProcAddr function) {
  Dl_info library{};
  if (dladdr(reinterpret_cast<void*>(function), &library) == 0) return false;
  const char* const slash = std::strrchr(library.dli_fname, '/');
  return std::strstr(slash != nullptr ? slash : library.dli_fname, "fossilize") != nullptr;
}

// The link that leads into the last Fossilize of the rest of the chain; null if there is none.
template <class LoaderInfo>
auto* link_to_fossilize(const LoaderInfo* loader) {
  decltype(loader->u.pLayerInfo) found = nullptr;
  if (loader == nullptr) return found;
  for (auto* link = loader->u.pLayerInfo; link != nullptr; link = link->pNext) {
    if (link->pNext != nullptr && is_fossilize(link->pfnNextGetInstanceProcAddr)) found = link;
  }
  return found;
}

// Calls `create` with `own` as the link that Fossilize gets.
template <class Link, class Create>
VkResult with_link_after(Link& to_fossilize, Link own, Create create) {
  own.pNext = to_fossilize.pNext;
  to_fossilize.pNext = &own;
  const VkResult result = create();
  to_fossilize.pNext = own.pNext;
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL place_instance(const VkInstanceCreateInfo* info,
                                              const VkAllocationCallbacks* allocator,
                                              VkInstance* handle) try {
  auto* loader = find_layer_link<VkLayerInstanceCreateInfo>(
      info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
  VkLayerInstanceLink* const to_fossilize = link_to_fossilize(loader);
  if (to_fossilize == nullptr || layer_is_disabled()) {
    return create_instance(info, allocator, handle);
  }
  const PFN_vkGetInstanceProcAddr next = loader->u.pLayerInfo->pfnNextGetInstanceProcAddr;
  VkLayerInstanceLink own = *to_fossilize->pNext;
  own.pfnNextGetInstanceProcAddr = get_instance_proc_addr;
  const VkResult result = with_link_after(*to_fossilize, own, [&] {
    loader->u.pLayerInfo = loader->u.pLayerInfo->pNext;
    return reinterpret_cast<PFN_vkCreateInstance>(next(VK_NULL_HANDLE, "vkCreateInstance"))(
        info, allocator, handle);
  });
  if (result == VK_SUCCESS) instances.at(*handle).forwarding = {*handle, next};
  return result;
} catch (const std::bad_alloc&) {
  return VK_ERROR_OUT_OF_HOST_MEMORY;
}

VKAPI_ATTR VkResult VKAPI_CALL place_device(VkPhysicalDevice physical,
                                            const VkDeviceCreateInfo* info,
                                            const VkAllocationCallbacks* allocator,
                                            VkDevice* handle) {
  const Instance::Forwarding& instance = instances.at(physical).forwarding;
  auto* loader = find_layer_link<VkLayerDeviceCreateInfo>(
      info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
  VkLayerDeviceLink* const to_fossilize =
      instance.next != nullptr ? link_to_fossilize(loader) : nullptr;
  if (to_fossilize == nullptr) return create_device(physical, info, allocator, handle);
  const VkLayerDeviceLink next = *loader->u.pLayerInfo;
  const VkResult result =
      with_link_after(*to_fossilize, {nullptr, get_instance_proc_addr, get_device_proc_addr}, [&] {
        loader->u.pLayerInfo = loader->u.pLayerInfo->pNext;
        return reinterpret_cast<PFN_vkCreateDevice>(next.pfnNextGetInstanceProcAddr(
            instance.handle, "vkCreateDevice"))(physical, info, allocator, handle);
      });
  if (result == VK_SUCCESS) devices.at(*handle).forward_to = next.pfnNextGetDeviceProcAddr;
  return result;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL first_device_proc_addr(VkDevice handle,
                                                                const char* command) {
  if (handle == VK_NULL_HANDLE || command == nullptr) return nullptr;
  if (std::string_view(command) == "vkGetDeviceProcAddr") return untyped(first_device_proc_addr);
  const PFN_vkGetDeviceProcAddr next = devices.at(handle).forward_to;
  return (next != nullptr ? next : get_device_proc_addr)(handle, command);
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL first_instance_proc_addr(VkInstance handle,
                                                                  const char* command) {
  if (command == nullptr) return nullptr;
  const std::string_view name = command;
  if (name == "vkGetInstanceProcAddr") return untyped(first_instance_proc_addr);
  if (name == "vkGetDeviceProcAddr") return untyped(first_device_proc_addr);
  if (name == "vkCreateInstance") return untyped(place_instance);
  if (name == "vkCreateDevice") return untyped(place_device);
  const Instance* const instance = handle != VK_NULL_HANDLE ? instances.find(handle) : nullptr;
  const bool forwards = instance != nullptr && instance->forwarding.next != nullptr;
  return (forwards ? instance->forwarding.next : get_instance_proc_addr)(handle, command);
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
  pVersionStruct->pfnGetInstanceProcAddr = shadermend::layer::first_instance_proc_addr;
  pVersionStruct->pfnGetDeviceProcAddr = shadermend::layer::first_device_proc_addr;
  pVersionStruct->pfnGetPhysicalDeviceProcAddr = nullptr;
  return VK_SUCCESS;
}
