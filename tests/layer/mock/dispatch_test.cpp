// Which commands the layer takes, and to whom its state belongs.
#include "../../../layer/dispatch/dispatch_map.hpp"
#include "layer/support/mock_test.hpp"

namespace shadermend::layer_test {
namespace {

// Every draw, dispatch, bind and submit in the Vulkan headers.
constexpr const char* kHotCommands[] = {
#include "hot_commands.inc"
};

using Dispatch = MockTest;

TEST_F(Dispatch, DrawsDispatchesBindsAndSubmitsGoStraightToTheDriver) {
  set_variable("SHADERMEND_DEFECTS", kMainDefects);
  set_variable("SHADERMEND_DUMP", path("dump"));
  start(kMainPatches);
  ASSERT_GT(std::size(kHotCommands), 40U);
  for (const char* name : kHotCommands) {
    EXPECT_EQ(vkGetDeviceProcAddr(device(), name), mock::own_command(device(), name)) << name;
  }
  EXPECT_NE(vkGetDeviceProcAddr(device(), "vkCreateShaderModule"),
            mock::own_command(device(), "vkCreateShaderModule"));
}

TEST_F(Dispatch, DrawsAreHookedOnlyWhereAPatchCanDependOnThem) {
  const auto is_hooked = [&](const char* patches, const DeviceOptions& options) {
    start(patches, {}, options);
    int hooked = 0;
    int draws = 0;
    for (const std::string_view name : kHotCommands) {
      if (!name.starts_with("vkCmdDraw") && name != "vkCmdBindPipeline") continue;
      ++draws;
      const std::string command(name);
      hooked += vkGetDeviceProcAddr(device(), command.c_str()) !=
                mock::own_command(device(), command.c_str());
    }
    EXPECT_TRUE(hooked == 0 || hooked == draws) << hooked << " of " << draws << " are hooked";
    return hooked != 0;
  };
  EXPECT_TRUE(is_hooked("flip-y", device_options()));
  EXPECT_FALSE(is_hooked("flip-y,clip-depth", {}));
  EXPECT_FALSE(is_hooked("neutral,fragcoord-center", device_options()));
}

TEST_F(Dispatch, ACommandThatTheDriverLacksIsNull) {
  start(kMainPatches, {}, DeviceOptions{});
  for (const char* name : {"vkCreateShadersEXT", "vkGetShaderBinaryDataEXT", "vkGetPipelineKeyKHR",
                           "vkCreateRayTracingPipelinesKHR", "vkCreateRayTracingPipelinesNV",
                           "vkCreatePipelineBinariesKHR", "vkGetShaderModuleIdentifierEXT",
                           "vkCreateNothingOfTheSort"}) {
    EXPECT_EQ(vkGetDeviceProcAddr(device(), name), nullptr) << name;
  }
}

TEST_F(Dispatch, NullHandlesMayBeDestroyed) {
  start(kMainPatches);
  vkDestroyShaderModule(device(), VK_NULL_HANDLE, nullptr);
  vkDestroyPipeline(device(), VK_NULL_HANDLE, nullptr);
  EXPECT_EQ(Module(device(), reporting_shader(kCompute)).received(),
            mended(reporting_shader(kCompute)));
}

TEST_F(Dispatch, InstancesHaveTheirOwnSettingsAndComeAndGoInAnyOrder) {
  const Code& code = reporting_shader(kCompute);
  start("isnan");
  for (int round = 0; round < 3; ++round) {
    set_variable("SHADERMEND_PATCHES", "compute-builtins");
    const Instance other;
    const Device other_device(other);
    EXPECT_EQ(Module(device(), code).received(), mended(code, "isnan"));
    stop();
    EXPECT_EQ(Module(other_device, code).received(), mended(code, "compute-builtins"));
    start("isnan");
  }
}

// The loader frees a leaked device's table with its instance, and the next may get the address.
TEST(DispatchMap, ANewDeviceDoesNotInheritTheStateOfALeakedOne) {
  using Map = layer::DispatchMap<std::string>;
  static constinit Map map;
  const int table = 0;
  const void* const handle = &table;
  for (const char* state : {"leaked", "new"}) {
    map.add(&handle, std::make_unique<Map::Slot>(), std::make_unique<std::string>(state));
  }
  EXPECT_EQ(map.at(&handle), "new");
  EXPECT_EQ(*map.remove(&handle), "new");
  EXPECT_EQ(map.find(&handle), nullptr);
}

TEST_F(Dispatch, ManyDevicesLiveAtOnce) {
  start(kMainPatches);
  const Code& code = reporting_shader(kCompute);
  std::vector<std::unique_ptr<Device>> devices(100);
  for (auto& each : devices) each = std::make_unique<Device>(instance());
  for (std::size_t i = 0; i < devices.size(); i += 2) devices[i].reset();
  for (auto& each : devices) {
    if (!each) each = std::make_unique<Device>(instance());
  }
  for (const auto& each : devices) EXPECT_EQ(Module(*each, code).received(), mended(code));
}

TEST_F(Dispatch, TheSameHandleOnTwoDevicesIsTwoModules) {
  start(kMainPatches);
  const Device second(instance());
  const Module concerned(device(), reporting_shader(kFragment));
  const Module plain(second, plain_shader(kFragment));
  ASSERT_EQ(VkShaderModule{concerned}, VkShaderModule{plain});
  Sealed memory;
  const std::vector infos{graphics_info(memory,
                                        {.samples = VK_SAMPLE_COUNT_4_BIT, .min_sample_shading = 1},
                                        {stage_info(kFragment, plain)})};
  EXPECT_EQ(Batch(second, infos).codes()[0], plain_shader(kFragment));
  EXPECT_EQ(Batch(device(), infos).codes()[0],
            mended(reporting_shader(kFragment), kMainPatches, {.sample_shading = true}));
}

TEST_F(Dispatch, AnInstancesAndADevicesCallbacksGetBackAllThatTheyGave) {
  Callbacks of_instance;
  Callbacks of_device;
  start(kMainPatches, {.allocator = of_instance.get()},
        DeviceOptions{.allocator = of_device.get()});
  const Code& code = reporting_shader(kCompute);
  EXPECT_EQ(Module(device(), code).received(), mended(code));
  stop();
  EXPECT_EQ(of_instance.live(), 0);
  EXPECT_EQ(of_device.live(), 0);
}

TEST_F(Dispatch, AModuleWhoseSizeIsNoWholeNumberOfWordsIsPassedOn) {
  start(kMainPatches);
  for (const std::size_t bytes : {0, 3, 22}) {
    Sealed memory;
    VkShaderModuleCreateInfo info = module_info({});
    info.pCode = memory.put(Code(reporting_shader(kCompute).data(),
                                 reporting_shader(kCompute).data() + (bytes + 3) / 4));
    info.codeSize = bytes;
    VkShaderModule module{};
    ASSERT_EQ(vkCreateShaderModule(device(), memory.seal(info), nullptr, &module), VK_SUCCESS);
    EXPECT_EQ(mock::records().calls.back().code, info.pCode);
    vkDestroyShaderModule(device(), module, nullptr);
  }
}

}  // namespace
}  // namespace shadermend::layer_test
