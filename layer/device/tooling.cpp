// VK_EXT_tooling_info: tells applications, and their bug reports, that the layer is there.
#include "device/instance.hpp"
#include "dispatch/hooks.hpp"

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

template <auto Command>
VKAPI_ATTR VkResult VKAPI_CALL get_tool_properties(VkPhysicalDevice physical, std::uint32_t* count,
                                                   VkPhysicalDeviceToolProperties* tools) {
  const Instance& instance = instances.at(physical);
  std::uint32_t others = 0;
  VkPhysicalDeviceToolProperties* rest = nullptr;
  if (tools != nullptr) {
    if (*count == 0) return VK_INCOMPLETE;
    describe(tools[0]);
    others = *count - 1;
    if (others != 0) rest = tools + 1;
  }
  const VkResult result = (instance.next.*Command)(physical, &others, rest);
  if (result < 0) return result;
  if (tools != nullptr && rest == nullptr) return others == 0 ? VK_SUCCESS : VK_INCOMPLETE;
  *count = others + 1;
  return result;
}

}  // namespace

PFN_vkVoidFunction tooling_hook(std::string_view name) {
  SHADERMEND_HOOK(vkGetPhysicalDeviceToolProperties,
                  get_tool_properties<&InstanceCommands::GetPhysicalDeviceToolProperties>);
  SHADERMEND_HOOK(vkGetPhysicalDeviceToolPropertiesEXT,
                  get_tool_properties<&InstanceCommands::GetPhysicalDeviceToolPropertiesEXT>);
  return nullptr;
}

}  // namespace shadermend::layer
