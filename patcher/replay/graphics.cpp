#include "replay/graphics.hpp"

#include "replay/companions.hpp"

namespace shadermend::replay {
namespace {

constexpr VkAttachmentReference kUnusedAttachment{VK_ATTACHMENT_UNUSED, VK_IMAGE_LAYOUT_GENERAL};
constexpr Word kMostInputAttachments = 64;

}  // namespace

Graphics::Graphics(gpu::Submission& submission, const gpu::ShaderDevice& device,
                   const std::vector<Reflection>& shaders)
    : submission_(submission), shaders_(shaders) {
  if (const Reflection* vertex = find_stage(shaders, Stage::Vertex))
    add_attributes(device, *vertex);
  if (const Reflection* fragment = find_stage(shaders, Stage::Fragment)) add_targets(*fragment);
  const VkAttachmentReference depth = attach(
      submission.image(VK_FORMAT_D16_UNORM, 1, 1, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT),
      VK_FORMAT_D16_UNORM, false);
  const VkSubpassDescription subpass{.inputAttachmentCount = gpu::size_of(input_references_),
                                     .pInputAttachments = input_references_.data(),
                                     .colorAttachmentCount = gpu::size_of(colors_),
                                     .pColorAttachments = colors_.data(),
                                     .pDepthStencilAttachment = &depth};
  pass_ = submission.make<VkRenderPass>(
      submission.vk.CreateRenderPass, submission.vk.DestroyRenderPass,
      VkRenderPassCreateInfo{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                             .attachmentCount = gpu::size_of(attachments_),
                             .pAttachments = attachments_.data(),
                             .subpassCount = 1,
                             .pSubpasses = &subpass});
}

void Graphics::add_attributes(const gpu::ShaderDevice& device, const Reflection& vertex) {
  std::map<Word, VkFormat> formats;
  vertex.for_each_location(spv::StorageClassInput, [&](Word location, Type type) {
    formats[location] = format_for(type.scalar(), type.width() == 64 ? type.components() : 4);
  });
  for (const auto& [location, format] : formats) {
    VkFormatProperties properties;
    device.vk.GetPhysicalDeviceFormatProperties(device.physical, format, &properties);
    if ((properties.bufferFeatures & VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT) == 0) {
      throw gpu::Unsupported("the device lacks vertex attributes of 64 bits");
    }
    attributes_.push_back({location, 0, format, 0});
  }
}

void Graphics::add_targets(const Reflection& fragment) {
  fragment.for_each_location(spv::StorageClassOutput, [&](Word location, Type type) {
    if (type.width() == 64) throw gpu::Unsupported("it has a colour output of 64 bits");
    if (location >= colors_.size()) colors_.resize(location + 1, kUnusedAttachment);
    if (colors_[location].attachment != VK_ATTACHMENT_UNUSED) return;
    const VkFormat format = format_for(type.scalar(), 4);
    colors_[location] =
        attach(submission_.image(format, 1, 1, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT), format, false);
  });
  for (const Value variable : fragment.used(spv::StorageClassUniformConstant)) {
    const Instruction image = image_type_of(variable);
    if (!image || image.word(3) != spv::DimSubpassData) continue;
    const auto first =
        fragment.module().decoration_value(variable.id(), spv::DecorationInputAttachmentIndex);
    const Type type = variable.type().pointee();
    const Word count = type == innermost(type) ? 1 : std::max<Word>(fragment.length_of(type), 1);
    if (!first || std::uint64_t{*first} + count > kMostInputAttachments) {
      throw gpu::Unsupported("it has an input attachment that no render pass can supply");
    }
    for (Word index = *first; index < *first + count; ++index) {
      if (inputs_.contains(index)) continue;
      const gpu::Image made = image_for(submission_, image, VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT);
      inputs_[index] = made.view;
      if (index >= input_references_.size()) input_references_.resize(index + 1, kUnusedAttachment);
      input_references_[index] =
          attach(made, format_for(Type(fragment.module(), image.word(2)), 1), image.word(6) != 0);
    }
  }
}

VkAttachmentReference Graphics::attach(const gpu::Image& image, VkFormat format,
                                       bool is_multisampled) {
  views_.push_back(image.view);
  attachments_.push_back(
      {.format = format,
       .samples = is_multisampled ? VK_SAMPLE_COUNT_4_BIT : VK_SAMPLE_COUNT_1_BIT,
       .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
       .finalLayout = VK_IMAGE_LAYOUT_GENERAL});
  return {gpu::size_of(attachments_) - 1, VK_IMAGE_LAYOUT_GENERAL};
}

VkPrimitiveTopology Graphics::topology() const {
  if (find_stage(shaders_, Stage::TessControl) != nullptr) return VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;
  const Reflection* const geometry = find_stage(shaders_, Stage::Geometry);
  for (const auto& [mode, topology] :
       {std::pair{spv::ExecutionModeInputPoints, VK_PRIMITIVE_TOPOLOGY_POINT_LIST},
        {spv::ExecutionModeInputLines, VK_PRIMITIVE_TOPOLOGY_LINE_LIST},
        {spv::ExecutionModeInputLinesAdjacency, VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY},
        {spv::ExecutionModeInputTrianglesAdjacency,
         VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY}}) {
    if (geometry != nullptr && geometry->mode(mode)) return topology;
  }
  return VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
}

void Graphics::bind_new_pipeline(std::span<const VkPipelineShaderStageCreateInfo> stages,
                                 VkPipelineLayout layout) const {
  const VkVertexInputBindingDescription binding{};
  const VkPipelineVertexInputStateCreateInfo input{
      VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
      nullptr,
      0,
      1,
      &binding,
      gpu::size_of(attributes_),
      attributes_.data()};
  const VkPipelineInputAssemblyStateCreateInfo assembly{
      VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, nullptr, 0, topology()};
  // With the most, no constant index is past the patch's end.
  const VkPipelineTessellationStateCreateInfo tessellation{
      VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO, nullptr, 0, 32};
  const VkViewport viewport{0, 0, 1, 1, 0, 1};
  const VkRect2D scissor{{0, 0}, {1, 1}};
  const VkPipelineViewportStateCreateInfo viewports{
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &scissor};
  const VkPipelineRasterizationStateCreateInfo rasterization{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo multisample{
      VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, nullptr, 0, VK_SAMPLE_COUNT_1_BIT};
  const VkPipelineDepthStencilStateCreateInfo depth{
      VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
      nullptr,
      0,
      VK_TRUE,
      VK_TRUE,
      VK_COMPARE_OP_LESS};
  const std::vector<VkPipelineColorBlendAttachmentState> targets(colors_.size(),
                                                                 {.colorWriteMask = 0xF});
  const VkPipelineColorBlendStateCreateInfo blend{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = gpu::size_of(targets),
      .pAttachments = targets.data()};
  const bool has_vertices = find_stage(shaders_, Stage::Vertex) != nullptr;
  submission_.bind_new_pipeline(
      VK_PIPELINE_BIND_POINT_GRAPHICS, submission_.vk.CreateGraphicsPipelines,
      VkGraphicsPipelineCreateInfo{
          VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO, nullptr, 0,
          static_cast<Word>(stages.size()), stages.data(), has_vertices ? &input : nullptr,
          has_vertices ? &assembly : nullptr,
          assembly.topology == VK_PRIMITIVE_TOPOLOGY_PATCH_LIST ? &tessellation : nullptr,
          &viewports, &rasterization, &multisample, &depth, &blend, nullptr, layout, pass_});
}

void Graphics::draw_nothing() const {
  const gpu::Commands& vk = submission_.vk;
  // A point would be complete, and so its shaders would run.
  if (topology() == VK_PRIMITIVE_TOPOLOGY_POINT_LIST) return;
  const std::array<std::uint64_t, 4> vertex{};
  const gpu::MappedBuffer vertices =
      submission_.buffer(vertex.data(), sizeof vertex, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
  const VkDeviceSize offset = 0;
  vk.CmdBindVertexBuffers(submission_.commands, 0, 1, &vertices.handle, &offset);
  const VkRenderPassBeginInfo begin{
      VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
      nullptr,
      pass_,
      submission_.make<VkFramebuffer>(
          vk.CreateFramebuffer, vk.DestroyFramebuffer,
          VkFramebufferCreateInfo{VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, pass_,
                                  gpu::size_of(views_), views_.data(), 1, 1, 1}),
      {{0, 0}, {1, 1}}};
  vk.CmdBeginRenderPass(submission_.commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
  if (find_stage(shaders_, Stage::Mesh) != nullptr) {
    vk.CmdDrawMeshTasksEXT(submission_.commands, 0, 1, 1);
  } else {
    vk.CmdDraw(submission_.commands, 1, 1, 0, 0);
  }
  vk.CmdEndRenderPass(submission_.commands);
}

}  // namespace shadermend::replay
