#include "pipelines/pipeline_library.hpp"

#include "commands/table.hpp"
#include "pipelines/rewrite.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {
namespace {

std::span<const VkPipeline> linked_libraries(const VkGraphicsPipelineCreateInfo& info) {
  const auto* linked = find_in_chain<VkPipelineLibraryCreateInfoKHR>(
      info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
  if (linked == nullptr) return {};
  return array_of(linked->pLibraries, linked->libraryCount);
}

bool is_library(const VkGraphicsPipelineCreateInfo& info) {
  return (pipeline_flags(info) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) != 0;
}

void destroy_pipeline(Device& device, PFN_vkDestroyPipeline next, VkDevice handle,
                      VkPipeline pipeline, const VkAllocationCallbacks* allocator) {
  device.discarding_libraries.remove(pipeline);
  next(handle, pipeline, allocator);
}

}  // namespace

Subsets own_subsets(const VkGraphicsPipelineCreateInfo& info) {
  if (const auto* library = find_in_chain<VkGraphicsPipelineLibraryCreateInfoEXT>(
          info.pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT)) {
    return {(library->flags & VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT) != 0,
            (library->flags & VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT) != 0};
  }
  const bool whole = !is_library(info) && linked_libraries(info).empty();
  return {whole, whole};
}

bool is_dynamic(const VkGraphicsPipelineCreateInfo& info, VkDynamicState state) {
  if (info.pDynamicState == nullptr) return false;
  const auto states =
      array_of(info.pDynamicState->pDynamicStates, info.pDynamicState->dynamicStateCount);
  return std::find(states.begin(), states.end(), state) != states.end();
}

bool discards(const Device& device, const VkGraphicsPipelineCreateInfo& info) {
  if (own_subsets(info).pre_rasterization) {
    return !is_dynamic(info, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE) &&
           info.pRasterizationState != nullptr && info.pRasterizationState->rasterizerDiscardEnable;
  }
  const auto libraries = linked_libraries(info);
  return std::any_of(libraries.begin(), libraries.end(), [&](VkPipeline library) {
    return device.discarding_libraries.find(library) != nullptr;
  });
}

void remember_library(Device& device, const VkGraphicsPipelineCreateInfo& info,
                      VkPipeline pipeline) {
  if (is_library(info) && pipeline != VK_NULL_HANDLE && discards(device, info)) {
    device.discarding_libraries.add(pipeline, std::make_shared<bool>());
  }
}

extern const DeviceHooks pipeline_library_hooks{
    SHADERMEND_HOOK(vkDestroyPipeline, destroy_pipeline),
};

}  // namespace shadermend::layer
