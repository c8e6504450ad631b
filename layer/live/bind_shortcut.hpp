// Takes a repeated bind straight to the driver, with one look-up and past every hook.
#pragma once

#include <vulkan/vulkan_core.h>

namespace shadermend::layer {

class BoundBuilds;

// A live device's vkCmdBindPipeline.
VKAPI_ATTR void VKAPI_CALL bind_by_shortcut(VkCommandBuffer commands, VkPipelineBindPoint point,
                                            VkPipeline pipeline);

// Call after the hooks have seen a bind. The shortcut stays closed for the rest of a recording in
// which a feature has watched the command buffer, since a later bind may end or renew its interest.
void review_bind_shortcut(VkCommandBuffer commands, BoundBuilds& bound,
                          PFN_vkCmdBindPipeline beneath);

}  // namespace shadermend::layer
