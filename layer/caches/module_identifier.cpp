// VK_EXT_shader_module_identifier: a stage that names its code by the driver's hash of it.
#include "caches/module_identifier.hpp"

#include "commands/table.hpp"
#include "pipelines/fallback.hpp"
#include "pipelines/shader_module.hpp"

namespace shadermend::layer {
namespace {

// It must equal the identifier of a module created from `info`, and that module is patched.
void get_identifier(const Device& device, PFN_vkGetShaderModuleCreateInfoIdentifierEXT next,
                    VkDevice handle, const VkShaderModuleCreateInfo* info,
                    VkShaderModuleIdentifierEXT* identifier) {
  ShaderResult mended;
  try {
    if (const auto code = code_of(device, info->pCode, info->codeSize)) {
      mended = device.engine().mend_without_log(*code, device.context());
    }
  } catch (const std::bad_alloc&) {
    warn_of_no_memory(device);
  }
  const VkShaderModuleCreateInfo edited = with_code(*info, mended.words);
  next(handle, mended.changed() ? &edited : info, identifier);
}

}  // namespace

bool has_identifier(const VkPipelineShaderStageCreateInfo& stage) {
  const auto* identifier = find_in_chain<VkPipelineShaderStageModuleIdentifierCreateInfoEXT>(
      stage.pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT);
  return identifier != nullptr && identifier->identifierSize != 0;
}

extern const DeviceHooks module_identifier_hooks{
    SHADERMEND_HOOK(vkGetShaderModuleCreateInfoIdentifierEXT, get_identifier),
};

}  // namespace shadermend::layer
