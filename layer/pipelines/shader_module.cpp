// vkCreateShaderModule: patches what needs no pipeline, and returns the driver's own handle.
#include "pipelines/shader_module.hpp"

#include "bindings/host_feed.hpp"
#include "commands/table.hpp"
#include "device/object_names.hpp"
#include "pipelines/fallback.hpp"
#include "pipelines/stage_host.hpp"
#include "spirv/binary/declarations.hpp"

namespace shadermend::layer {
namespace {

// A mesh shader's patch can change its task shader too.
bool may_send_count(const Device& device, Words code) {
  return relays_mesh_counts(device) && stages_of(code).has(Stage::Task);
}

// Returns nothing if the original is to be used. Throws std::bad_alloc, leaving no module behind.
std::optional<VkResult> create_mended(Device& device, PFN_vkCreateShaderModule next,
                                      const VkShaderModuleCreateInfo& info, Words code,
                                      const VkAllocationCallbacks* allocator,
                                      VkShaderModule* module) {
  const ShaderResult mended = mend_on(device, code, device.context(), LogMode::First);
  if (!mended.changed() && mended.depends_on.empty() && !may_send_count(device, code))
    return std::nullopt;

  // Most drivers compile only for a pipeline, and may reject the changed code then.
  auto kept = std::make_shared<const KeptModule>(code, mended, device.allocator_or(allocator));
  const VkShaderModuleCreateInfo edited = with_code(info, mended.words);
  const VkResult result =
      next(device.handle, mended.changed() ? &edited : &info, allocator, module);
  if (mended.changed() && may_be_rejection(result)) {
    warn_of_rejection(device, code, result);
    return std::nullopt;
  }
  if (result != VK_SUCCESS) return result;

  try {
    device.kept_modules.add(*module, std::move(kept));
  } catch (const std::bad_alloc&) {
    device.next.DestroyShaderModule(device.handle, *module, allocator);
    throw;
  }
  return result;
}

VkResult create_shader_module(Device& device, PFN_vkCreateShaderModule next, VkDevice handle,
                              const VkShaderModuleCreateInfo* info,
                              const VkAllocationCallbacks* allocator, VkShaderModule* module) {
  std::optional<Words> code;
  std::optional<VkResult> result;
  try {
    code = code_of(device, info->pCode, info->codeSize);
    if (code) result = create_mended(device, next, *info, *code, allocator, module);
  } catch (const std::bad_alloc&) {
    warn_of_no_memory(device);
  }
  if (!result) result = next(handle, info, allocator, module);
  if (code && result == VK_SUCCESS) {
    expect_name(device, device.module_hashes, handle_bits(*module), *code);
  }
  return *result;
}

void destroy_shader_module(Device& device, PFN_vkDestroyShaderModule next, VkDevice handle,
                           VkShaderModule module, const VkAllocationCallbacks* allocator) {
  device.kept_modules.remove(module);
  device.module_hashes.remove(handle_bits(module));
  next(handle, module, allocator);
}

}  // namespace

KeptModule::KeptModule(Words code, const ShaderResult& mended,
                       const VkAllocationCallbacks* allocator)
    : memory(allocator, VK_SYSTEM_ALLOCATION_SCOPE_OBJECT),
      original(memory.copy_array(code.data(), code.size()), code.size()),
      stages(stages_of(code)),
      depends_on(mended.depends_on),
      changed(mended.changed()) {}

std::optional<Words> code_of(const Device& device, const void* code, std::size_t bytes) {
  if (device.physical->instance.upper_layers.own(code)) return std::nullopt;
  const Words words(static_cast<const Word*>(code), code != nullptr ? bytes / sizeof(Word) : 0);
  if (bytes % sizeof(Word) == 0) return words;
  device.log().warn("shader " + hash_text(module_hash(words)) + " is left as it is: its " +
                    std::to_string(bytes) + " bytes are not whole words, so it is not SPIR-V");
  return std::nullopt;
}

extern const DeviceHooks shader_module_hooks{
    SHADERMEND_HOOK(vkCreateShaderModule, create_shader_module),
    SHADERMEND_HOOK(vkDestroyShaderModule, destroy_shader_module),
};

}  // namespace shadermend::layer
