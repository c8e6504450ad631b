// The fixed state, the render pass and the vertices that suit a graphics pipeline's shaders.
#pragma once

#include "replay/descriptor_sets.hpp"

namespace shadermend::replay {

class Graphics {
 public:
  // `shaders` are a whole pipeline's, and must outlive this. Throws gpu::Unsupported.
  Graphics(gpu::Submission& submission, const gpu::ShaderDevice& device,
           const std::vector<Reflection>& shaders);

  const InputAttachments& inputs() const { return inputs_; }
  void bind_new_pipeline(std::span<const VkPipelineShaderStageCreateInfo> stages,
                         VkPipelineLayout layout) const;
  // One vertex, which completes no primitive, or no mesh at all.
  void draw_nothing() const;

 private:
  void add_attributes(const gpu::ShaderDevice& device, const Reflection& vertex);
  void add_targets(const Reflection& fragment);
  VkAttachmentReference attach(const gpu::Image& image, VkFormat format, bool is_multisampled);
  VkPrimitiveTopology topology() const;

  gpu::Submission& submission_;
  const std::vector<Reflection>& shaders_;
  std::vector<VkVertexInputAttributeDescription> attributes_;
  std::vector<VkAttachmentDescription> attachments_;
  std::vector<VkImageView> views_;
  std::vector<VkAttachmentReference> colors_;
  std::vector<VkAttachmentReference> input_references_;
  InputAttachments inputs_;
  VkRenderPass pass_ = VK_NULL_HANDLE;
};

}  // namespace shadermend::replay
