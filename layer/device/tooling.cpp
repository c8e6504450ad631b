// VK_EXT_tooling_info: tells applications, and their bug reports, that the layer is there.
#include "commands/table.hpp"
#include "dispatch/layer_name.hpp"

namespace shadermend::layer {
namespace {

void describe(VkPhysicalDeviceToolProperties& tool) {
  tool = {.sType = tool.sType,
          .pNext = tool.pNext,
          .name = "shadermend",
          .version = SHADERMEND_LAYER_VERSION,
          .purposes = VK_TOOL_PURPOSE_MODIFYING_FEATURES_BIT,
          .description = "Patches SPIR-V on its way to the driver"};
  kLayerName.copy(tool.layer, kLayerName.size());
}

VkResult get_tool_properties(const Instance&, PFN_vkGetPhysicalDeviceToolProperties next,
                             VkPhysicalDevice physical, std::uint32_t* count,
                             VkPhysicalDeviceToolProperties* tools) {
  std::uint32_t others = 0;
  VkPhysicalDeviceToolProperties* rest = nullptr;
  if (tools != nullptr) {
    if (*count == 0) return VK_INCOMPLETE;
    describe(tools[0]);
    others = *count - 1;
    if (others != 0) rest = tools + 1;
  }
  const VkResult result = next(physical, &others, rest);
  if (result < 0) return result;
  if (tools != nullptr && rest == nullptr) return others == 0 ? VK_SUCCESS : VK_INCOMPLETE;
  *count = others + 1;
  return result;
}

}  // namespace

extern const InstanceHooks tooling_hooks{
    SHADERMEND_HOOK(vkGetPhysicalDeviceToolProperties, get_tool_properties),
    SHADERMEND_HOOK(vkGetPhysicalDeviceToolPropertiesEXT, get_tool_properties),
};

}  // namespace shadermend::layer
