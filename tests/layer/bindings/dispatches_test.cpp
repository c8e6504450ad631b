#include <bit>

#include "layer/bindings/rig.hpp"
#include "layer/support/mock_test.hpp"
#include "layer/support/watch.hpp"

namespace shadermend::layer_test {
namespace {

constexpr auto kComputeStage = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
constexpr auto kIndirect = VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT;

void count_directly(Rig& rig, VkCommandBuffer commands, std::uint32_t index, Result count) {
  rig.aim(commands, rig.plain_layout, index);
  vkCmdDispatch(commands, count[0], count[1], count[2]);
}

TEST(CountRig, ReadsZeroWithoutThePatch) {
  Rig rig({.settings = {{"SHADERMEND_PATCHES", std::nullopt}}});
  rig.run([&](VkCommandBuffer commands) {
    rig.start_counting(commands);
    count_directly(rig, commands, 0, {3, 2, 1});
  });
  EXPECT_EQ(rig.results.data[0], counted(0, 0, 0));
}

TEST(CountRig, SynchronizationValidationSeesAShadersHazard) {
  Rig rig;
  const Rig::Buffer arguments = rig.buffer(VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
  VkPipeline writer = rig.pipeline("results[0] = uvec4(1);", rig.plain_layout);
  VkCommandBuffer commands = rig.commands();
  Rig::begin(commands);
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, writer);
  Rig::bind(commands, rig.plain_layout, 0, arguments);
  count_directly(rig, commands, 0, {1, 1, 1});
  Rig::bind(commands, rig.plain_layout, 0, rig.results);
  vkCmdDispatchIndirect(commands, arguments.handle, 0);
  ASSERT_FALSE(rig.messages.texts.empty());
  EXPECT_NE(rig.messages.texts[0].find("AFTER_WRITE"), std::string::npos) << rig.messages.texts[0];
  rig.messages.texts.clear();
}

TEST(WorkgroupCountState, EachDirectDispatchHasItsOwn) {
  Rig rig;
  const auto count_of = [](std::uint32_t i) { return counted(1 + i / 2 % 5, 1 + i / 10, 2); };
  rig.run([&](VkCommandBuffer commands) {
    rig.start_counting(commands);
    for (std::uint32_t i = 0; i < 100; ++i) count_directly(rig, commands, i, count_of(i));
  });
  for (std::uint32_t i = 0; i < 100; ++i) EXPECT_EQ(rig.results.data[i], count_of(i)) << i;
}

TEST(WorkgroupCountState, LeaveOutTheBase) {
  Rig rig;
  VkPipeline based =
      rig.pipeline(kReadsCount, rig.plain_layout, VK_PIPELINE_CREATE_DISPATCH_BASE_BIT);
  rig.run([&](VkCommandBuffer commands) {
    rig.start_counting(commands);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, based);
    rig.aim(commands, rig.plain_layout, 0);
    vkCmdDispatchBase(commands, 7, 8, 9, 2, 3, 4);
  });
  EXPECT_EQ(rig.results.data[0], counted(2, 3, 4));
}

// One recording, submitted twice with other arguments.
void expect_indirect_counts(Rig& rig, const Rig::Buffer& arguments) {
  VkCommandBuffer commands = rig.commands();
  Rig::begin(commands);
  rig.start_counting(commands);
  rig.aim(commands, rig.plain_layout, 0);
  vkCmdDispatchIndirect(commands, arguments.handle, 2 * sizeof(Result));
  ASSERT_EQ(vkEndCommandBuffer(commands), VK_SUCCESS);
  for (const Result count : {counted(4, 1, 3), counted(2, 5, 1)}) {
    arguments.data[2] = count;
    rig.submit({commands});
    EXPECT_EQ(rig.results.data[0], count);
  }
}

TEST(WorkgroupCountState, OfAnIndirectDispatchAreReadWhenItRuns) {
  Rig rig;
  expect_indirect_counts(rig, rig.buffer(VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT));
}

TEST(WorkgroupCountState, ComeFromABufferWithWideUsageFlags) {
  const VkPhysicalDeviceMaintenance5FeaturesKHR feature{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_5_FEATURES_KHR, nullptr, VK_TRUE};
  Rig rig({.device = {{VK_KHR_MAINTENANCE_5_EXTENSION_NAME}, &feature}});
  const VkBufferUsageFlags2CreateInfoKHR usage{
      VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR, nullptr,
      VK_BUFFER_USAGE_2_INDIRECT_BUFFER_BIT_KHR | VK_BUFFER_USAGE_2_STORAGE_BUFFER_BIT_KHR};
  expect_indirect_counts(rig, rig.buffer(0, &usage));
}

// Validation knows these structures no better than the layer does. Anything else is a fault.
void forgive_unknown_structures(Rig& rig) {
  std::erase_if(rig.messages.texts, [](const std::string& text) {
    return text.find(std::to_string(Unknown::kType)) != std::string::npos;
  });
}

TEST(WorkgroupCountState, ComeFromABufferWhoseUsageFollowsAnUnknownStructure) {
  const VkPhysicalDeviceMaintenance5FeaturesKHR feature{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_5_FEATURES_KHR, nullptr, VK_TRUE};
  Rig rig({.device = {{VK_KHR_MAINTENANCE_5_EXTENSION_NAME}, &feature}});
  // It is read-only, and ends where a page that cannot be read begins.
  Sealed memory;
  Unknown* const unknown = memory.put(Unknown{});
  unknown->next = memory.put(VkBufferUsageFlags2CreateInfoKHR{
      VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR, nullptr,
      VK_BUFFER_USAGE_2_INDIRECT_BUFFER_BIT_KHR | VK_BUFFER_USAGE_2_STORAGE_BUFFER_BIT_KHR});
  memory.seal();
  const Rig::Buffer arguments = rig.buffer(0, unknown);
  // The driver was given it too.
  EXPECT_FALSE(rig.messages.texts.empty());
  forgive_unknown_structures(rig);
  expect_indirect_counts(rig, arguments);
}

TEST(WorkgroupCountState, OfMeshDrawsCanLieInMemoryWhoseFlagsFollowAnUnknownStructure) {
  Rig rig({.device = {{VK_EXT_MESH_SHADER_EXTENSION_NAME}}});
  const VkBufferCreateInfo info{VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, 64,
                                VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT};
  VkBuffer buffer{};
  ASSERT_EQ(vkCreateBuffer(*rig.device, &info, nullptr, &buffer), VK_SUCCESS);
  VkMemoryRequirements needs{};
  vkGetBufferMemoryRequirements(*rig.device, buffer, &needs);
  const VkMemoryAllocateFlagsInfo no_flags{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO};
  const Unknown unknown{.next = &no_flags};
  const VkMemoryAllocateInfo request{
      VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &unknown, needs.size,
      static_cast<std::uint32_t>(std::countr_zero(needs.memoryTypeBits))};
  VkDeviceMemory memory{};
  ASSERT_EQ(vkAllocateMemory(*rig.device, &request, nullptr, &memory), VK_SUCCESS);
  forgive_unknown_structures(rig);
  // Validation checks that the memory can have the address that the layer asked of the buffer.
  EXPECT_EQ(vkBindBufferMemory(*rig.device, buffer, memory, 0), VK_SUCCESS);
  vkDestroyBuffer(*rig.device, buffer, nullptr);
  vkFreeMemory(*rig.device, memory, nullptr);
}

// Each round overwrites the arguments of the last, with only the barriers that Vulkan asks for.
TEST(WorkgroupCountState, CanBeWrittenByTheGpu) {
  Rig rig;
  const Rig::Buffer arguments = rig.buffer(VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
  VkPipeline writer = rig.pipeline("results[0] = uvec4(index + 2, 3, 1, 0);", rig.plain_layout);
  rig.run([&](VkCommandBuffer commands) {
    for (std::uint32_t round = 0; round < 3; ++round) {
      vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, writer);
      Rig::bind(commands, rig.plain_layout, 0, arguments);
      count_directly(rig, commands, round, {1, 1, 1});
      Rig::barrier(commands, arguments, kComputeStage, VK_ACCESS_SHADER_WRITE_BIT, kIndirect,
                   VK_ACCESS_INDIRECT_COMMAND_READ_BIT);
      rig.start_counting(commands);
      vkCmdDispatchIndirect(commands, arguments.handle, 0);
      Rig::barrier(commands, arguments, kIndirect, 0, kComputeStage,
                   VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
    }
  });
  for (std::uint32_t i = 0; i < 3; ++i) EXPECT_EQ(rig.results.data[i], counted(i + 2, 3, 1));
}

TEST(WorkgroupCountState, WorkInSecondaryCommandBuffers) {
  Rig rig;
  const Rig::Buffer arguments = rig.buffer(VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
  arguments.data[0] = {2, 2, 5};
  VkCommandBuffer secondary = rig.commands(VK_COMMAND_BUFFER_LEVEL_SECONDARY);
  Rig::begin(secondary, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
  rig.start_counting(secondary);
  count_directly(rig, secondary, 1, {6, 1, 1});
  rig.aim(secondary, rig.plain_layout, 2);
  vkCmdDispatchIndirect(secondary, arguments.handle, 0);
  ASSERT_EQ(vkEndCommandBuffer(secondary), VK_SUCCESS);

  rig.run([&](VkCommandBuffer commands) {
    rig.start_counting(commands);
    count_directly(rig, commands, 0, {1, 2, 3});
    vkCmdExecuteCommands(commands, 1, &secondary);
    vkCmdExecuteCommands(commands, 1, &secondary);
    rig.start_counting(commands);
    count_directly(rig, commands, 3, {3, 2, 1});
  });
  EXPECT_EQ(std::vector(rig.results.data, rig.results.data + 4),
            (std::vector{counted(1, 2, 3), counted(6, 1, 1), counted(2, 2, 5), counted(3, 2, 1)}));
}

// Each execution adds 1 to the count of the next, through the same slot.
TEST(WorkgroupCountState, FollowEachOfSeveralPendingExecutions) {
  Rig rig;
  const Rig::Buffer arguments = rig.buffer(VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
  arguments.data[0] = {0, 1, 1};
  VkPipeline step = rig.pipeline("results[0].x += 1;", rig.plain_layout);
  VkPipeline note = rig.pipeline("results[gl_NumWorkGroups.x] = uvec4(gl_NumWorkGroups, last);",
                                 rig.plain_layout);
  VkCommandBuffer commands = rig.commands();
  Rig::begin(commands, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
  constexpr VkAccessFlags kShader = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT;
  Rig::barrier(commands, arguments, kIndirect, 0, kComputeStage, kShader);
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, step);
  Rig::bind(commands, rig.plain_layout, 0, arguments);
  count_directly(rig, commands, 0, {1, 1, 1});
  Rig::barrier(commands, arguments, kComputeStage, VK_ACCESS_SHADER_WRITE_BIT, kIndirect,
               VK_ACCESS_INDIRECT_COMMAND_READ_BIT);
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, note);
  Rig::bind(commands, rig.plain_layout, 0, rig.results);
  vkCmdDispatchIndirect(commands, arguments.handle, 0);
  ASSERT_EQ(vkEndCommandBuffer(commands), VK_SUCCESS);

  rig.submit({commands, commands, commands});
  for (std::uint32_t x = 1; x <= 3; ++x) EXPECT_EQ(rig.results.data[x], counted(x, 1, 1));
}

TEST(WorkgroupCountState, OfOneCommandBufferSurviveTheReRecordingOfAnother) {
  Rig rig;
  const auto record = [&](VkCommandBuffer commands, std::uint32_t index, Result count) {
    Rig::begin(commands);
    rig.start_counting(commands);
    count_directly(rig, commands, index, count);
    EXPECT_EQ(vkEndCommandBuffer(commands), VK_SUCCESS);
  };
  VkCommandBuffer kept = rig.commands();
  VkCommandBuffer redone = rig.commands();
  record(kept, 0, {9, 1, 1});
  for (const std::uint32_t y : {2U, 2U, 3U}) {
    record(redone, 1, {1, y, 1});
    rig.results.data[0] = rig.results.data[1] = {};
    rig.submit({redone, kept});
    EXPECT_EQ(rig.results.data[0], counted(9, 1, 1));
    EXPECT_EQ(rig.results.data[1], counted(1, y, 1));
  }
}

// The layer's buffers come from the device's allocator, where they can be counted.
TEST(WorkgroupCountState, ReuseTheSlotsOfCommandBuffersThatAreResetOrFreed) {
  Callbacks callbacks;
  Rig rig({.settings = {{"VK_INSTANCE_LAYERS", std::nullopt}},
           .device = {.allocator = callbacks.get()}});
  const auto record = [&](VkCommandBuffer commands) {
    Rig::begin(commands);
    rig.start_counting(commands);
    for (std::uint32_t x = 1; x <= 20000; ++x) vkCmdDispatch(commands, x, 1, 1);
    EXPECT_EQ(vkEndCommandBuffer(commands), VK_SUCCESS);
  };
  const auto live_after_reset = [&] {
    vkResetCommandPool(*rig.device, rig.pool, VK_COMMAND_POOL_RESET_RELEASE_RESOURCES_BIT);
    return callbacks.live();
  };
  VkCommandBuffer commands = rig.commands();
  record(commands);
  const int after_one = live_after_reset();
  for (int round = 0; round < 4; ++round) record(commands);
  vkFreeCommandBuffers(*rig.device, rig.pool, 1, &commands);
  record(rig.commands());
  EXPECT_EQ(live_after_reset(), after_one);
}

TEST(WorkgroupCountState, AreRightOrTheRecordingFailsWhicheverAllocationFails) {
  Watch watch(layer_library());
  Rig rig({.settings = {{"VK_INSTANCE_LAYERS", std::nullopt}}});
  const VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                         rig.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  std::uint32_t successes = 0;
  for (bool failed = true; failed; ++successes) {
    watch.fail_after(successes);
    VkCommandBuffer commands{};
    VkResult result = vkAllocateCommandBuffers(*rig.device, &info, &commands);
    if (result == VK_SUCCESS) {
      Rig::begin(commands);
      rig.start_counting(commands);
      count_directly(rig, commands, 0, {1 + successes, 2, 1});
      result = vkEndCommandBuffer(commands);
    }
    failed = watch.stop_failing();
    ASSERT_EQ(result, failed ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_SUCCESS) << successes;
    if (!failed) {
      rig.submit({commands});
      EXPECT_EQ(rig.results.data[0], counted(1 + successes, 2, 1));
    }
    vkFreeCommandBuffers(*rig.device, rig.pool, 1, &commands);
  }
  EXPECT_GT(successes, 3U);
}

TEST(WorkgroupCountState, CostOtherDispatchesNoAllocationAndNoLock) {
  const Watch watch(layer_library());
  Rig rig({.settings = {{"VK_INSTANCE_LAYERS", std::nullopt}}});
  VkPipeline other = rig.pipeline("results[0] = uvec4(7);", rig.plain_layout);
  rig.run([&](VkCommandBuffer commands) {
    rig.start_counting(commands);
    count_directly(rig, commands, 1, {1, 2, 3});
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, other);
    const Usage before = watch.usage();
    Rig::bind(commands, rig.plain_layout, 0, rig.results);
    vkCmdDispatch(commands, 1, 1, 1);
    EXPECT_EQ(watch.usage().allocations, before.allocations);
    EXPECT_EQ(watch.usage().locks_taken, before.locks_taken);
  });
  EXPECT_EQ(rig.results.data[0], (Result{7, 7, 7, 7}));
  EXPECT_EQ(rig.results.data[1], counted(1, 2, 3));
}

}  // namespace
}  // namespace shadermend::layer_test
