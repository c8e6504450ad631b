#include "gpu/graphics_pipeline.hpp"

#include <algorithm>

namespace shadermend::gpu {
namespace {

// Indexed by Topology.
constexpr std::array kTopologies{VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
                                 VK_PRIMITIVE_TOPOLOGY_POINT_LIST};

VkPipelineColorBlendAttachmentState blending(Blend blend) {
  const VkBlendFactor source =
      blend == Blend::TimesSecondSource ? VK_BLEND_FACTOR_SRC1_COLOR : VK_BLEND_FACTOR_ONE;
  const VkBlendFactor kept = blend == Blend::Add ? VK_BLEND_FACTOR_ONE : VK_BLEND_FACTOR_ZERO;
  return {.blendEnable = blend == Blend::None ? VK_FALSE : VK_TRUE,
          .srcColorBlendFactor = source,
          .dstColorBlendFactor = kept,
          .srcAlphaBlendFactor = source,
          .dstAlphaBlendFactor = kept,
          .colorWriteMask = 0xF};
}

}  // namespace

VkPipeline graphics_pipeline(Submission& owner,
                             std::span<const VkPipelineShaderStageCreateInfo> stages,
                             const Draw& draw, VkPipelineLayout layout, VkRenderPass pass,
                             VkOffset2D origin) {
  std::vector<VkVertexInputBindingDescription> bindings;
  std::vector<VkVertexInputAttributeDescription> attributes;
  for (Word location = 0; location < draw.attributes.size(); ++location) {
    bindings.push_back({location, sizeof(Texel), VK_VERTEX_INPUT_RATE_VERTEX});
    attributes.push_back({location, location, VK_FORMAT_R32G32B32A32_SFLOAT, 0});
  }
  const VkPipelineVertexInputStateCreateInfo input{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
      .vertexBindingDescriptionCount = size_of(bindings),
      .pVertexBindingDescriptions = bindings.data(),
      .vertexAttributeDescriptionCount = size_of(attributes),
      .pVertexAttributeDescriptions = attributes.data()};
  const bool tessellated = std::ranges::any_of(stages, [](const auto& each) {
    return each.stage == VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT;
  });
  const VkPipelineInputAssemblyStateCreateInfo assembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = tessellated ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST
                              : kTopologies.at(static_cast<std::size_t>(draw.topology))};
  const VkPipelineTessellationStateCreateInfo tessellation{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO, .patchControlPoints = 3};

  const VkViewport viewport{.x = static_cast<float>(origin.x),
                            .y = static_cast<float>(origin.y),
                            .width = static_cast<float>(draw.width),
                            .height = static_cast<float>(draw.height),
                            .maxDepth = 1};
  const VkRect2D scissor{origin, {draw.width, draw.height}};
  const VkPipelineViewportStateCreateInfo viewports{
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &scissor};
  const VkPipelineRasterizationStateCreateInfo rasterization{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
      .depthClampEnable = draw.depth_clamp ? VK_TRUE : VK_FALSE,
      .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo multisample{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = VkSampleCountFlagBits(draw.samples),
      .sampleShadingEnable = draw.min_sample_shading >= 0 ? VK_TRUE : VK_FALSE,
      .minSampleShading = std::max(draw.min_sample_shading, 0.0F),
      .pSampleMask = &draw.sample_mask};
  const VkPipelineDepthStencilStateCreateInfo depth{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
      .depthTestEnable = VK_TRUE,
      .depthWriteEnable = VK_TRUE,
      .depthCompareOp = VK_COMPARE_OP_ALWAYS};
  const std::vector blends(draw.targets.size(), blending(draw.blend));
  const VkPipelineColorBlendStateCreateInfo blend{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = size_of(blends),
      .pAttachments = blends.data()};

  const auto create = [&](VkDevice device, const auto* info, auto allocator, VkPipeline* made) {
    check(owner.vk.CreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, info, allocator, made),
          "creating a pipeline");
    return VK_SUCCESS;
  };
  return owner.make<VkPipeline>(
      create, owner.vk.DestroyPipeline,
      VkGraphicsPipelineCreateInfo{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                   .stageCount = static_cast<Word>(stages.size()),
                                   .pStages = stages.data(),
                                   .pVertexInputState = &input,
                                   .pInputAssemblyState = &assembly,
                                   .pTessellationState = tessellated ? &tessellation : nullptr,
                                   .pViewportState = &viewports,
                                   .pRasterizationState = &rasterization,
                                   .pMultisampleState = &multisample,
                                   .pDepthStencilState = draw.depth ? &depth : nullptr,
                                   .pColorBlendState = &blend,
                                   .layout = layout,
                                   .renderPass = pass});
}

}  // namespace shadermend::gpu
