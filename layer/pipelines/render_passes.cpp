// A subpass's attachments decide which pointers of a library's create-info can be followed.
#include "commands/table.hpp"
#include "pipelines/pipeline_library.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {
namespace {

template <class Subpass>
SubpassAttachments attachments_of(const Subpass& subpass) {
  const auto is_used = [](const auto& each) { return each.attachment != VK_ATTACHMENT_UNUSED; };
  const auto colors = array_of(subpass.pColorAttachments, subpass.colorAttachmentCount);
  return {subpass.pDepthStencilAttachment != nullptr && is_used(*subpass.pDepthStencilAttachment),
          subpass.colorAttachmentCount,
          static_cast<std::uint32_t>(std::ranges::count_if(colors, is_used))};
}

template <class Command, class Info>
VkResult create_pass(const Device& device, Command next, VkDevice handle, const Info* info,
                     const VkAllocationCallbacks* allocator, VkRenderPass* pass) {
  const VkResult result = next(handle, info, allocator, pass);
  if (result != VK_SUCCESS) return result;
  try {
    auto subpasses = std::make_shared<std::vector<SubpassAttachments>>();
    for (const auto& subpass : array_of(info->pSubpasses, info->subpassCount))
      subpasses->push_back(attachments_of(subpass));
    device.libraries->render_passes.add(*pass, std::move(subpasses));
  } catch (const std::bad_alloc&) {
    device.log().warn(
        "out of memory: a render pass's libraries cannot fall back to their originals");
  }
  return result;
}

void destroy_pass(const Device& device, PFN_vkDestroyRenderPass next, VkDevice handle,
                  VkRenderPass pass, const VkAllocationCallbacks* allocator) {
  device.libraries->render_passes.remove(pass);
  next(handle, pass, allocator);
}

}  // namespace

extern const DeviceHooks render_pass_hooks{
    SHADERMEND_HOOK(vkCreateRenderPass,
                    (create_pass<PFN_vkCreateRenderPass, VkRenderPassCreateInfo>)),
    SHADERMEND_PROMOTED_HOOK(vkCreateRenderPass2, KHR,
                             (create_pass<PFN_vkCreateRenderPass2, VkRenderPassCreateInfo2>)),
    SHADERMEND_HOOK(vkDestroyRenderPass, destroy_pass),
};

}  // namespace shadermend::layer
