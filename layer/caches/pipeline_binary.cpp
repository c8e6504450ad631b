// VK_KHR_pipeline_binary: compiled pipelines that the application stores under the driver's keys.
#include <vulkan/vulkan_core.h>

#include "caches/digest.hpp"
#include "commands/table.hpp"
#include "pipelines/rewrite.hpp"

namespace shadermend::layer {
namespace {

template <class Info>
Changes rewrite_as(Rewrite& rewrite, VkPipelineCreateInfoKHR& wrapper) {
  Info info = *static_cast<const Info*>(wrapper.pNext);
  const Changes changes = has_binaries(info.pNext) ? Changes{} : rewrite.pipeline(info);
  if (changes.edited) wrapper.pNext = rewrite.arena.copy(info);
  return changes;
}

// Makes `wrapper`, a copy, describe the pipeline that the driver would be asked to create.
Changes rewrite_wrapped(Rewrite& rewrite, VkPipelineCreateInfoKHR& wrapper) {
  if (wrapper.pNext == nullptr) return {};
  switch (static_cast<const VkBaseInStructure*>(wrapper.pNext)->sType) {
    case VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO:
      return rewrite_as<VkGraphicsPipelineCreateInfo>(rewrite, wrapper);
    case VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO:
      return rewrite_as<VkComputePipelineCreateInfo>(rewrite, wrapper);
    case VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR:
      return rewrite_as<VkRayTracingPipelineCreateInfoKHR>(rewrite, wrapper);
    default: return {};
  }
}

VkResult get_pipeline_key(Device& device, PFN_vkGetPipelineKeyKHR next, VkDevice handle,
                          const VkPipelineCreateInfoKHR* info, VkPipelineBinaryKeyKHR* key) try {
  if (info == nullptr) {
    const VkResult result = next(handle, nullptr, key);
    if (result == VK_SUCCESS) mix_into({key->key, key->keySize}, binary_digest_of(device));
    return result;
  }
  Rewrite rewrite(device, nullptr, CodeVersion::Patched, std::nullopt);
  VkPipelineCreateInfoKHR edited = *info;
  return next(handle, rewrite_wrapped(rewrite, edited).edited ? &edited : info, key);
} catch (const std::bad_alloc&) {
  return VK_ERROR_OUT_OF_HOST_MEMORY;
}

// Given a create-info, the driver looks in its own cache, which also has unpatched pipelines.
VkResult create_binaries(Device& device, PFN_vkCreatePipelineBinariesKHR next, VkDevice handle,
                         const VkPipelineBinaryCreateInfoKHR* info,
                         const VkAllocationCallbacks* allocator,
                         VkPipelineBinaryHandlesInfoKHR* binaries) {
  if (info->pPipelineCreateInfo == nullptr) {
    return next(handle, info, allocator, binaries);
  }
  VkResult result = VK_PIPELINE_BINARY_MISSING_KHR;
  try {
    Rewrite rewrite(device, allocator, CodeVersion::Patched, std::nullopt);
    VkPipelineCreateInfoKHR wrapper = *info->pPipelineCreateInfo;
    VkPipelineBinaryCreateInfoKHR edited = *info;
    edited.pPipelineCreateInfo = &wrapper;
    // A live device cannot change a pipeline without its code.
    if (!device.live && !rewrite_wrapped(rewrite, wrapper).needs_code) {
      return next(handle, &edited, allocator, binaries);
    }
  } catch (const std::bad_alloc&) {
    result = VK_ERROR_OUT_OF_HOST_MEMORY;
  }
  if (binaries->pPipelineBinaries != nullptr) {
    std::fill_n(binaries->pPipelineBinaries, binaries->pipelineBinaryCount, VkPipelineBinaryKHR{});
  }
  binaries->pipelineBinaryCount = 0;
  return result;
}

}  // namespace

extern const DeviceHooks pipeline_binary_hooks{
    SHADERMEND_HOOK(vkGetPipelineKeyKHR, get_pipeline_key),
    SHADERMEND_HOOK(vkCreatePipelineBinariesKHR, create_binaries),
};

}  // namespace shadermend::layer
