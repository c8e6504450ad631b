#include <algorithm>

#include "gpu/graphics_pipeline.hpp"

namespace shadermend::gpu {
namespace {

// Indexed by TargetFormat.
constexpr std::array kTargetFormats{VK_FORMAT_R32G32B32A32_SFLOAT, VK_FORMAT_R32G32B32A32_UINT};

// A render pass and its images, which are read back into a picture.
class Targets {
 public:
  Targets(Submission& submission, const Draw& draw, Picture& picture)
      : submission_(submission), draw_(draw) {
    const std::size_t pixels = std::size_t{draw.width} * draw.height;
    const bool resolve = draw.samples > 1;
    picture.colors.assign(draw.targets.size(), std::vector<Texel>(pixels));
    std::vector<VkAttachmentReference> colors;
    std::vector<VkAttachmentReference> resolves;
    for (std::size_t target = 0; target < draw.targets.size(); ++target) {
      const VkFormat format = kTargetFormats.at(static_cast<std::size_t>(draw.targets[target]));
      colors.push_back(attach(format, draw.samples));
      if (resolve) resolves.push_back(attach(format, 1));
      submission.read_back(images_.back(), picture.colors[target].data(), pixels * sizeof(Texel));
    }
    VkAttachmentReference depth{VK_ATTACHMENT_UNUSED};
    if (draw.depth) depth = attach(VK_FORMAT_D32_SFLOAT, draw.samples);
    if (draw.depth && !resolve) {
      picture.depth.resize(pixels);
      submission.read_back(images_.back(), picture.depth.data(), pixels * sizeof(float));
    }
    const VkSubpassDescription subpass{.colorAttachmentCount = size_of(colors),
                                       .pColorAttachments = colors.data(),
                                       .pResolveAttachments = resolve ? resolves.data() : nullptr,
                                       .pDepthStencilAttachment = &depth};
    pass = submission.make<VkRenderPass>(
        submission.vk.CreateRenderPass, submission.vk.DestroyRenderPass,
        VkRenderPassCreateInfo{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                               .attachmentCount = size_of(attachments_),
                               .pAttachments = attachments_.data(),
                               .subpassCount = 1,
                               .pSubpasses = &subpass});
  }

  void begin() {
    std::vector<VkImageView> views;
    views.reserve(images_.size());
    for (const Image& image : images_) views.push_back(image.view);
    const VkRenderPassBeginInfo info{
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
        .renderPass = pass,
        .framebuffer = submission_.make<VkFramebuffer>(
            submission_.vk.CreateFramebuffer, submission_.vk.DestroyFramebuffer,
            VkFramebufferCreateInfo{.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                    .renderPass = pass,
                                    .attachmentCount = size_of(views),
                                    .pAttachments = views.data(),
                                    .width = draw_.width,
                                    .height = draw_.height,
                                    .layers = 1}),
        .renderArea = {{0, 0}, {draw_.width, draw_.height}},
        .clearValueCount = size_of(clears_),
        .pClearValues = clears_.data()};
    submission_.vk.CmdBeginRenderPass(submission_.commands, &info, VK_SUBPASS_CONTENTS_INLINE);
  }

  VkRenderPass pass = VK_NULL_HANDLE;

 private:
  VkAttachmentReference attach(VkFormat format, Word samples) {
    const bool is_depth = format == VK_FORMAT_D32_SFLOAT;
    images_.push_back(submission_.image(format, draw_.width, draw_.height,
                                        is_depth ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                                                 : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                                        1, samples));
    attachments_.push_back({.format = format,
                            .samples = VkSampleCountFlagBits(samples),
                            .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                            .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                            .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                            .finalLayout = VK_IMAGE_LAYOUT_GENERAL});
    const auto [red, green, blue, alpha] = draw_.clear;
    clears_.push_back(is_depth ? VkClearValue{.depthStencil = {1, 0}}
                               : VkClearValue{.color = {{red, green, blue, alpha}}});
    return {size_of(attachments_) - 1, VK_IMAGE_LAYOUT_GENERAL};
  }

  Submission& submission_;
  const Draw& draw_;
  std::vector<Image> images_;
  std::vector<VkAttachmentDescription> attachments_;
  std::vector<VkClearValue> clears_;
};

bool has_stage(const std::vector<Shader>& shaders, Stage stage) {
  return std::any_of(shaders.begin(), shaders.end(),
                     [&](const Shader& shader) { return shader.stage == stage; });
}

void bind_pipeline(Submission& submission, const std::vector<Shader>& shaders, const Draw& draw,
                   VkPipelineLayout layout, VkRenderPass pass) {
  std::vector<VkPipelineShaderStageCreateInfo> stages;
  stages.reserve(shaders.size());
  for (const Shader& shader : shaders) stages.push_back(submission.stage(shader));
  submission.vk.CmdBindPipeline(submission.commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                                graphics_pipeline(submission, stages, draw, layout, pass));
}

}  // namespace

Picture Device::run(const std::vector<Shader>& shaders, const Draw& draw) {
  if (draw.min_sample_shading >= 0) state_->require("sampleRateShading");
  if (draw.blend == Blend::TimesSecondSource) state_->require("dualSrcBlend");
  if (draw.depth_clamp) state_->require("depthClamp");

  Picture picture{.width = draw.width, .height = draw.height, .resources = draw.resources};
  Submission submission(*state_);
  Targets targets(submission, draw, picture);
  bind_pipeline(submission, shaders, draw,
                submission.bind(picture.resources, VK_PIPELINE_BIND_POINT_GRAPHICS), targets.pass);
  for (Word location = 0; location < draw.attributes.size(); ++location) {
    const std::vector<Texel>& values = draw.attributes[location];
    const MappedBuffer vertices = submission.buffer(values.data(), values.size() * sizeof(Texel),
                                                    VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
    const VkDeviceSize offset = 0;
    submission.vk.CmdBindVertexBuffers(submission.commands, location, 1, &vertices.handle, &offset);
  }
  targets.begin();
  if (has_stage(shaders, Stage::Mesh)) {
    submission.vk.CmdDrawMeshTasksEXT(submission.commands, draw.vertices, 1, 1);
  } else {
    submission.vk.CmdDraw(submission.commands, draw.vertices, 1, 0, 0);
  }
  submission.vk.CmdEndRenderPass(submission.commands);
  submission.finish(draw.afterwards);
  return picture;
}

}  // namespace shadermend::gpu
