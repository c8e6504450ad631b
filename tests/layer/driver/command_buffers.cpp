// A device has one command buffer, which is the device itself: it dispatches as one would. So a
// test may record into the device without allocating anything.
#include "internal.hpp"

namespace shadermend::mock {
namespace {

VKAPI_ATTR VkResult VKAPI_CALL AllocateCommandBuffers(VkDevice device,
                                                      const VkCommandBufferAllocateInfo*,
                                                      VkCommandBuffer* out) {
  *out = reinterpret_cast<VkCommandBuffer>(device);
  return VK_SUCCESS;
}

VKAPI_ATTR VkResult VKAPI_CALL BeginCommandBuffer(VkCommandBuffer,
                                                  const VkCommandBufferBeginInfo*) {
  return VK_SUCCESS;
}

VKAPI_ATTR void VKAPI_CALL CmdExecuteGeneratedCommandsNV(VkCommandBuffer, VkBool32,
                                                         const VkGeneratedCommandsInfoNV* info) {
  if (records().bound_pipeline != handle_of(info->pipeline)) {
    complain("generated commands name another pipeline than is bound");
  }
}

}  // namespace

Commands command_buffer_commands() {
  return {MOCK_COMMAND(AllocateCommandBuffers), MOCK_COMMAND(BeginCommandBuffer),
          MOCK_COMMAND(CmdExecuteGeneratedCommandsNV)};
}

}  // namespace shadermend::mock
