// VK_EXT_shader_module_identifier: a stage that names its code by the driver's hash of it.
#include "caches/module_identifier.hpp"

#include "dispatch/hooks.hpp"
#include "pipelines/fallback.hpp"
#include "pipelines/shader_module.hpp"

namespace shadermend::layer {
namespace {

// It must equal the identifier of a module created from `info`, and that module is patched.
VKAPI_ATTR void VKAPI_CALL get_identifier(VkDevice handle, const VkShaderModuleCreateInfo* info,
                                          VkShaderModuleIdentifierEXT* identifier) {
  const Device& device = devices.at(handle);
  ShaderResult mended;
  try {
    if (const auto code =
            device.active() ? code_of(device, info->pCode, info->codeSize) : std::nullopt) {
      mended = device.engine().mend_without_log(*code, device.context());
    }
  } catch (const std::bad_alloc&) {
    warn_of_no_memory(device);
  }
  const VkShaderModuleCreateInfo edited = with_code(*info, mended.words);
  device.next.GetShaderModuleCreateInfoIdentifierEXT(handle, mended.changed() ? &edited : info,
                                                     identifier);
}

}  // namespace

bool has_identifier(const VkPipelineShaderStageCreateInfo& stage) {
  const auto* identifier = find_in_chain<VkPipelineShaderStageModuleIdentifierCreateInfoEXT>(
      stage.pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT);
  return identifier != nullptr && identifier->identifierSize != 0;
}

PFN_vkVoidFunction module_identifier_hook(std::string_view name) {
  SHADERMEND_HOOK(vkGetShaderModuleCreateInfoIdentifierEXT, get_identifier);
  return nullptr;
}

}  // namespace shadermend::layer
