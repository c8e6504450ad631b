// Command buffers that are reset, and then neither recorded again nor freed.
#include "layer/bindings/rig.hpp"
#include "layer/support/objects.hpp"

namespace shadermend::layer_test {
namespace {

// The layer's buffers come from the device's allocator, where they can be counted.
void expect_slots_reused(const std::function<VkResult(Rig&, VkCommandBuffer)>& reset) {
  Callbacks callbacks;
  Rig rig({.settings = {{"VK_INSTANCE_LAYERS", std::nullopt}},
           .device = {.allocator = callbacks.get()}});
  const std::array buffers{rig.commands(), rig.commands(), rig.commands()};
  std::vector<int> live;
  for (VkCommandBuffer commands : buffers) {
    Rig::begin(commands);
    rig.start_counting(commands);
    // Their blocks fill more than half of the first of those buffers.
    for (std::uint32_t x = 1; x <= 20000; ++x) vkCmdDispatch(commands, x, 1, 1);
    ASSERT_EQ(vkEndCommandBuffer(commands), VK_SUCCESS);
    ASSERT_EQ(reset(rig, commands), VK_SUCCESS);
    live.push_back(callbacks.live());
  }
  EXPECT_EQ(live.back(), live.front());
}

TEST(CountSlots, AreReusedOnceTheirPoolIsReset) {
  expect_slots_reused([](Rig& rig, VkCommandBuffer) {
    return vkResetCommandPool(*rig.device, rig.pool, VK_COMMAND_POOL_RESET_RELEASE_RESOURCES_BIT);
  });
}

TEST(CountSlots, AreReusedOnceTheirCommandBufferIsReset) {
  expect_slots_reused([](Rig&, VkCommandBuffer commands) {
    return vkResetCommandBuffer(commands, VK_COMMAND_BUFFER_RESET_RELEASE_RESOURCES_BIT);
  });
}

}  // namespace
}  // namespace shadermend::layer_test
