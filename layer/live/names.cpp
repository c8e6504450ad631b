// Gives the list of shaders the names that the application has for them.
#include "commands/table.hpp"
#include "live/live_device.hpp"
#include "pipelines/shader_module.hpp"

namespace shadermend::layer {
namespace {

std::optional<std::uint64_t> named_shader(const Device& device,
                                          const VkDebugUtilsObjectNameInfoEXT& info) {
  if (info.objectType == VK_OBJECT_TYPE_SHADER_MODULE) {
    const auto kept = device.kept_modules.find(std::bit_cast<VkShaderModule>(info.objectHandle));
    if (kept) return module_hash(kept->original);
  } else if (info.objectType == VK_OBJECT_TYPE_SHADER_EXT) {
    if (const LiveHandle* known = device.live->shader_objects.find(info.objectHandle)) {
      const std::vector<ShaderPointer>& shaders = known->pipeline->own->blueprint->own_shaders;
      if (known->index < shaders.size()) return shaders[known->index]->hash;
    }
  }
  return std::nullopt;
}

VkResult name_live_shader(const Device& device, PFN_vkSetDebugUtilsObjectNameEXT next,
                          VkDevice handle, const VkDebugUtilsObjectNameInfoEXT* info) {
  try {
    if (const auto hash = named_shader(device, *info); hash && info->pObjectName != nullptr) {
      device.live->shaders.set_debug_name(*hash, info->pObjectName);
    }
  } catch (const std::bad_alloc&) {
    device.log().warn("out of memory: a shader's name is not in the live list");
  }
  return next != nullptr ? next(handle, info) : VK_SUCCESS;
}

}  // namespace

extern const DeviceHooks live_name_hooks{
    SHADERMEND_HOOK(vkSetDebugUtilsObjectNameEXT, name_live_shader),
};

}  // namespace shadermend::layer
