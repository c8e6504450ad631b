// Tells the dump what the application calls its shaders.
#include "device/object_names.hpp"

#include "commands/table.hpp"

namespace shadermend::layer {
namespace {

void record(const Device& device, std::uint64_t hash, const char* name) noexcept {
  try {
    if (name != nullptr) device.engine().record_name(hash, name);
  } catch (const std::bad_alloc&) {
    device.log().warn("out of memory: a shader's name is not in the dump");
  }
}

VkResult set_object_name(const Device& device, PFN_vkSetDebugUtilsObjectNameEXT next,
                         VkDevice handle, const VkDebugUtilsObjectNameInfoEXT* info) {
  std::shared_ptr<const std::uint64_t> hash;
  if (info->objectType == VK_OBJECT_TYPE_SHADER_MODULE) {
    hash = device.module_hashes.find(info->objectHandle);
  }
  if (info->objectType == VK_OBJECT_TYPE_SHADER_EXT) {
    hash = device.shader_hashes.find(info->objectHandle);
  }
  if (hash) record(device, *hash, info->pObjectName);
  return next != nullptr ? next(handle, info) : VK_SUCCESS;
}

}  // namespace

void expect_name(const Device& device, HandleMap<std::uint64_t, const std::uint64_t>& hashes,
                 std::uint64_t handle, Words code) noexcept {
  if (!device.engine().records_names()) return;
  try {
    hashes.add(handle, std::make_shared<std::uint64_t>(module_hash(code)));
  } catch (const std::bad_alloc&) {
    device.log().warn("out of memory: a shader's name will not be in the dump");
  }
}

void record_chained_name(const Device& device, const void* chain, Words code) noexcept {
  if (!device.engine().records_names()) return;
  if (const auto* info = find_in_chain<VkDebugUtilsObjectNameInfoEXT>(
          chain, VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT)) {
    record(device, module_hash(code), info->pObjectName);
  }
}

extern const DeviceHooks object_name_hooks{
    SHADERMEND_HOOK(vkSetDebugUtilsObjectNameEXT, set_object_name),
};

}  // namespace shadermend::layer
