#include "pipelines/graphics_state.hpp"

#include "pipelines/rewrite.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {

std::span<const VkPipeline> linked_libraries(const VkGraphicsPipelineCreateInfo& info) {
  const auto* linked = find_in_chain<VkPipelineLibraryCreateInfoKHR>(
      info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
  if (linked == nullptr) return {};
  return array_of(linked->pLibraries, linked->libraryCount);
}

Subsets own_subsets(const VkGraphicsPipelineCreateInfo& info) {
  if (const auto* library = find_in_chain<VkGraphicsPipelineLibraryCreateInfoEXT>(
          info.pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT)) {
    const auto has = [&](VkFlags subset) { return (library->flags & subset) != 0; };
    return {has(VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT),
            has(VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT),
            has(VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT),
            has(VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT)};
  }
  const bool whole = !is_library(info) && linked_libraries(info).empty();
  return {whole, whole, whole, whole};
}

bool is_dynamic(const VkGraphicsPipelineCreateInfo& info, VkDynamicState state) {
  if (info.pDynamicState == nullptr) return false;
  const auto states =
      array_of(info.pDynamicState->pDynamicStates, info.pDynamicState->dynamicStateCount);
  return std::find(states.begin(), states.end(), state) != states.end();
}

SubpassAttachments rendering_attachments(const VkGraphicsPipelineCreateInfo& info) {
  const auto* rendering = find_in_chain<VkPipelineRenderingCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
  if (rendering == nullptr) return {};
  SubpassAttachments attachments{rendering->depthAttachmentFormat != VK_FORMAT_UNDEFINED ||
                                     rendering->stencilAttachmentFormat != VK_FORMAT_UNDEFINED,
                                 rendering->colorAttachmentCount};
  for (const VkFormat format : array_of(rendering->pColorAttachmentFormats, attachments.colors)) {
    if (format != VK_FORMAT_UNDEFINED) ++attachments.used_colors;
  }
  return attachments;
}

}  // namespace shadermend::layer
