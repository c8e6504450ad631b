#include "pipelines/create_info_copy.hpp"

#include <cstring>

#include "pipelines/graphics_state.hpp"
#include "pipelines/rewrite.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {
namespace {

using Graphics = VkGraphicsPipelineCreateInfo;

template <class T>
T& as(VkBaseInStructure& link) {
  return reinterpret_cast<T&>(link);
}

bool has_stage(const Graphics& info, VkShaderStageFlags stages) {
  return std::ranges::any_of(array_of(info.pStages, info.stageCount),
                             [&](const auto& each) { return (each.stage & stages) != 0; });
}

// Of a create-info for dynamic rendering that has the fragment output subset.
SubpassAttachments rendering_attachments(const Graphics& info) {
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

}  // namespace

template <class T>
T* CreateInfoCopier::array(const T*& items, std::size_t count) {
  T* copies = items != nullptr && count != 0 ? arena_.copy_array(items, count) : nullptr;
  items = copies;
  return copies;
}

template <class T>
T* CreateInfoCopier::structure(const T*& item, bool counts) {
  T* copy = array(item, counts ? 1 : 0);
  if (copy != nullptr) chain(copy->pNext);
  return copy;
}

template <class Handle>
void CreateInfoCopier::note(VkObjectType type, Handle handle) {
  if (handle != VK_NULL_HANDLE) objects.emplace_back(type, handle_bits(handle));
}

bool CreateInfoCopier::dynamic(VkDynamicState state) const {
  return graphics_ != nullptr && is_dynamic(*graphics_, state);
}

void CreateInfoCopier::chain(const void*& first) {
  VkBaseInStructure head{};
  VkBaseInStructure* last = &head;
  for (const auto* link = static_cast<const VkBaseInStructure*>(first); link; link = link->pNext) {
    if (is_ignored(*link)) continue;
    const StructureInfo kind = describe_structure(link->sType);
    if (kind.size == 0) {
      whole_ = false;
      continue;
    }
    auto* copy =
        static_cast<VkBaseInStructure*>(std::memcpy(arena_.allocate(kind.size), link, kind.size));
    copy->pNext = nullptr;
    last->pNext = copy;
    last = copy;
    if (!kind.self_contained) contents(*copy);
  }
  first = head.pNext;
}

bool CreateInfoCopier::is_ignored(const VkBaseInStructure& link) const {
  const bool renders = graphics_ != nullptr && graphics_->renderPass == VK_NULL_HANDLE;
  switch (link.sType) {
    // The first two change nothing in the pipeline.
    case VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO:
    case VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT: return true;
    case VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO: return !renders;
    case VK_STRUCTURE_TYPE_RENDERING_INPUT_ATTACHMENT_INDEX_INFO: return !renders || !shades_;
    case VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO: return !renders || !outputs_;
    case VK_STRUCTURE_TYPE_PIPELINE_COLOR_WRITE_CREATE_INFO_EXT:
      return dynamic(VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT);
    case VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT:
      return reinterpret_cast<const VkPipelineShaderStageModuleIdentifierCreateInfoEXT&>(link)
                 .identifierSize == 0;
    case VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR: return !has_binaries(&link);
    default: return false;
  }
}

void CreateInfoCopier::contents(VkBaseInStructure& link) {
  switch (link.sType) {
    case VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO: {
      auto& module = as<VkShaderModuleCreateInfo>(link);
      whole_ &= module.codeSize % sizeof(Word) == 0;
      array(module.pCode, module.codeSize / sizeof(Word));
      break;
    }
    case VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR:
      libraries(as<VkPipelineLibraryCreateInfoKHR>(link));
      break;
    case VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO: {
      auto& rendering = as<VkPipelineRenderingCreateInfo>(link);
      if (!outputs_) rendering.colorAttachmentCount = 0;
      array(rendering.pColorAttachmentFormats, rendering.colorAttachmentCount);
      break;
    }
    case VK_STRUCTURE_TYPE_RENDERING_INPUT_ATTACHMENT_INDEX_INFO: {
      auto& indices = as<VkRenderingInputAttachmentIndexInfo>(link);
      array(indices.pColorAttachmentInputIndices, indices.colorAttachmentCount);
      array(indices.pDepthInputAttachmentIndex, 1);
      array(indices.pStencilInputAttachmentIndex, 1);
      break;
    }
    case VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO: {
      auto& locations = as<VkRenderingAttachmentLocationInfo>(link);
      array(locations.pColorAttachmentLocations, locations.colorAttachmentCount);
      break;
    }
    case VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO: {
      auto& divisors = as<VkPipelineVertexInputDivisorStateCreateInfo>(link);
      array(divisors.pVertexBindingDivisors, divisors.vertexBindingDivisorCount);
      break;
    }
    case VK_STRUCTURE_TYPE_PIPELINE_COLOR_WRITE_CREATE_INFO_EXT: {
      auto& writes = as<VkPipelineColorWriteCreateInfoEXT>(link);
      array(writes.pColorWriteEnables, writes.attachmentCount);
      break;
    }
    default: whole_ = false;
  }
}

void CreateInfoCopier::stages(const VkPipelineShaderStageCreateInfo*& all, std::uint32_t count) {
  for (VkPipelineShaderStageCreateInfo& stage : array_of(array(all, count), count)) {
    // A module takes precedence over inline code.
    if (stage.module != VK_NULL_HANDLE)
      remove_from_chain(arena_, stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    chain(stage.pNext);
    note(VK_OBJECT_TYPE_SHADER_MODULE, stage.module);
    if (stage.pName != nullptr) array(stage.pName, std::strlen(stage.pName) + 1);
    if (VkSpecializationInfo* constants = array(stage.pSpecializationInfo, 1)) {
      array(constants->pMapEntries, constants->mapEntryCount);
      const auto* data = static_cast<const std::byte*>(constants->pData);
      constants->pData = array(data, constants->dataSize);
    }
  }
}

void CreateInfoCopier::libraries(VkPipelineLibraryCreateInfoKHR& linked) {
  for (VkPipeline library :
       array_of(array(linked.pLibraries, linked.libraryCount), linked.libraryCount)) {
    note(VK_OBJECT_TYPE_PIPELINE, library);
  }
}

void CreateInfoCopier::dynamic_state(const VkPipelineDynamicStateCreateInfo*& state) {
  if (auto* copy = structure(state, true)) array(copy->pDynamicStates, copy->dynamicStateCount);
}

void CreateInfoCopier::vertex_input(Graphics& info, bool counts) {
  structure(info.pInputAssemblyState, counts);
  if (auto* input = structure(info.pVertexInputState,
                              counts && !dynamic(VK_DYNAMIC_STATE_VERTEX_INPUT_EXT))) {
    array(input->pVertexBindingDescriptions, input->vertexBindingDescriptionCount);
    array(input->pVertexAttributeDescriptions, input->vertexAttributeDescriptionCount);
  }
}

void CreateInfoCopier::pre_rasterization(Graphics& info, bool counts, bool rasterizes) {
  structure(info.pTessellationState,
            counts && has_stage(info, VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT));
  structure(info.pRasterizationState, counts);
  if (auto* state = structure(info.pViewportState, counts && rasterizes)) {
    const bool viewports =
        !dynamic(VK_DYNAMIC_STATE_VIEWPORT) && !dynamic(VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT);
    const bool scissors =
        !dynamic(VK_DYNAMIC_STATE_SCISSOR) && !dynamic(VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT);
    array(state->pViewports, viewports ? state->viewportCount : 0);
    array(state->pScissors, scissors ? state->scissorCount : 0);
  }
}

void CreateInfoCopier::fragment_output(Graphics& info, bool counts,
                                       const SubpassAttachments& attachments) {
  // Versions of the specification differ on whether the state counts then.
  whole_ &= !counts || attachments.colors == 0 || attachments.used_colors != 0;
  if (auto* blend = structure(info.pColorBlendState, counts && attachments.used_colors != 0)) {
    const bool ignored = dynamic(VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT) &&
                         dynamic(VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT) &&
                         dynamic(VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT);
    array(blend->pAttachments, ignored ? 0 : blend->attachmentCount);
  }
}

bool CreateInfoCopier::copy(Graphics& info, bool rasterizes, const SubpassAttachments* subpass) {
  graphics_ = &info;
  const Subsets subsets = own_subsets(info);
  shades_ = subsets.fragment_shader && rasterizes;
  outputs_ = subsets.fragment_output && rasterizes;
  // Only a linked library could tell whether there is a mesh stage, and so no vertex input, or a
  // depth attachment. Without one, the pointer to that state may be wild.
  const bool needs_others = (subsets.vertex_input && !subsets.pre_rasterization) ||
                            (shades_ && !outputs_ && subpass == nullptr);
  if (needs_others && !linked_libraries(info).empty()) return false;
  const SubpassAttachments attachments = subpass    ? *subpass
                                         : outputs_ ? rendering_attachments(info)
                                                    : SubpassAttachments{.depth_stencil = true};

  chain(info.pNext);
  if (!subsets.pre_rasterization && !subsets.fragment_shader) info.stageCount = 0;
  stages(info.pStages, info.stageCount);
  const bool any = subsets.vertex_input || subsets.pre_rasterization || subsets.fragment_shader ||
                   subsets.fragment_output;
  if (!any) info.pDynamicState = nullptr;
  dynamic_state(info.pDynamicState);
  vertex_input(info, subsets.vertex_input && !has_stage(info, VK_SHADER_STAGE_MESH_BIT_EXT));
  pre_rasterization(info, subsets.pre_rasterization, rasterizes);
  if (auto* state = structure(info.pMultisampleState, shades_ || outputs_)) {
    const std::size_t words = (static_cast<std::size_t>(state->rasterizationSamples) + 31) / 32;
    array(state->pSampleMask, dynamic(VK_DYNAMIC_STATE_SAMPLE_MASK_EXT) ? 0 : words);
  }
  structure(info.pDepthStencilState, shades_ && attachments.depth_stencil);
  fragment_output(info, outputs_, attachments);
  note(VK_OBJECT_TYPE_PIPELINE_LAYOUT, info.layout);
  note(VK_OBJECT_TYPE_RENDER_PASS, info.renderPass);
  return whole_;
}

bool CreateInfoCopier::copy(VkRayTracingPipelineCreateInfoKHR& info) {
  // The application would expect the groups' handles that it has recorded.
  if (pipeline_flags(info) &
      VK_PIPELINE_CREATE_RAY_TRACING_SHADER_GROUP_HANDLE_CAPTURE_REPLAY_BIT_KHR)
    return false;
  chain(info.pNext);
  stages(info.pStages, info.stageCount);
  for (auto& group : array_of(array(info.pGroups, info.groupCount), info.groupCount)) {
    chain(group.pNext);
    group.pShaderGroupCaptureReplayHandle = nullptr;
  }
  if (auto* linked = structure(info.pLibraryInfo, true)) libraries(*linked);
  structure(info.pLibraryInterface, true);
  dynamic_state(info.pDynamicState);
  note(VK_OBJECT_TYPE_PIPELINE_LAYOUT, info.layout);
  return whole_;
}

}  // namespace shadermend::layer
