#include "layer/support/mock_test.hpp"
#include "pass/host_layout.hpp"

namespace shadermend::layer_test {
namespace {

class PipelineBinaries : public MockTest {
 protected:
  // The global key, if there is no pipeline.
  std::string key(const void* pipeline = nullptr) {
    const VkPipelineCreateInfoKHR info{VK_STRUCTURE_TYPE_PIPELINE_CREATE_INFO_KHR,
                                       const_cast<void*>(pipeline)};
    VkPipelineBinaryKeyKHR key{VK_STRUCTURE_TYPE_PIPELINE_BINARY_KEY_KHR};
    EXPECT_EQ(
        DEVICE_COMMAND(device(), vkGetPipelineKeyKHR)(device(), pipeline ? &info : nullptr, &key),
        VK_SUCCESS);
    return {key.key, key.key + key.keySize};
  }

  // From the driver's own cache; null if that lacks it.
  VkPipelineBinaryKHR look_up(const void* pipeline) {
    const VkPipelineCreateInfoKHR wanted{VK_STRUCTURE_TYPE_PIPELINE_CREATE_INFO_KHR,
                                         const_cast<void*>(pipeline)};
    const VkPipelineBinaryCreateInfoKHR info{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_BINARY_CREATE_INFO_KHR, .pPipelineCreateInfo = &wanted};
    VkPipelineBinaryKHR binary{};
    VkPipelineBinaryHandlesInfoKHR handles{VK_STRUCTURE_TYPE_PIPELINE_BINARY_HANDLES_INFO_KHR,
                                           nullptr, 1, &binary};
    DEVICE_COMMAND(device(), vkCreatePipelineBinariesKHR)(device(), &info, nullptr, &handles);
    return binary;
  }

  // Destroys the binary.
  template <class Info>
  Code code_from(VkPipelineBinaryKHR binary, Info info) {
    const VkPipelineBinaryInfoKHR binaries{VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR, nullptr, 1,
                                           &binary};
    info.pNext = &binaries;
    const Batch batch(device(), std::vector{info});
    DEVICE_COMMAND(device(), vkDestroyPipelineBinaryKHR)(device(), binary, nullptr);
    return batch.codes()[0];
  }

  void compile() { Batch(device(), std::vector{compute}); }

  Sealed memory;
  const Code code = reporting_shader(VK_SHADER_STAGE_COMPUTE_BIT);
  const VkComputePipelineCreateInfo& compute =
      *memory.put(compute_info({}, memory.put(module_info(code))));
};

TEST_F(PipelineBinaries, AreUntouchedWithNothingConfigured) {
  start("");
  EXPECT_EQ(key(), std::string(8, 0x33));
  compile();
  EXPECT_EQ(code_from(look_up(&compute), compute), code);
}

TEST_F(PipelineBinaries, TheGlobalKeyFollowsTheSettings) {
  expect_a_key_for_each_setting([&] { return key(); });
}

TEST_F(PipelineBinaries, APipelinesKeyIsThatOfItsPatchedCode) {
  start("");
  const Code patched = mended(code);
  const auto patched_offline = compute_info({}, memory.put(module_info(patched)));
  const std::string expected = key(memory.seal(patched_offline));
  start(kMainPatches);
  EXPECT_EQ(key(&compute), expected);
  EXPECT_EQ(mock::live_objects(device()), 0U);
}

TEST_F(PipelineBinaries, TheDriversCacheNeverBringsBackOtherCode) {
  start("");
  compile();
  for (const char* patches : {"isnan", "compute-builtins"}) {
    start(patches);
    EXPECT_EQ(look_up(&compute), VkPipelineBinaryKHR{});
    compile();
    EXPECT_EQ(code_from(look_up(&compute), compute), mended(code, patches));
  }
}

TEST_F(PipelineBinaries, LookUpsSeeThePipelinesStateAndItsStagesAreThenIgnored) {
  start(kMainPatches);
  const Module module(device(), reporting_shader(kFragment));
  const auto at_rate = [&](float rate) {
    return graphics_info(memory, {.samples = VK_SAMPLE_COUNT_4_BIT, .min_sample_shading = rate},
                         {stage_info(kFragment, module)});
  };
  const auto per_pixel = at_rate(0);
  const auto per_sample = at_rate(1);
  EXPECT_NE(key(&per_pixel), key(&per_sample));
  const Batch compiled(device(), std::vector{per_pixel, per_sample});

  auto without_code = per_sample;
  without_code.pStages = memory.put(stage_info(kFragment, {}));
  EXPECT_EQ(code_from(look_up(&per_sample), without_code),
            mended(reporting_shader(kFragment), kMainPatches, {.sample_shading = true}));
}

TEST_F(PipelineBinaries, InlineCodeBesideABinaryIsNotRead) {
  start(kMainPatches);
  compile();
  VkShaderModuleCreateInfo ignored = module_info(code);
  ignored.pCode = wild<Word>();
  EXPECT_EQ(code_from(look_up(&compute), compute_info({}, &ignored)), mended(code));
}

// The application has a layout with no set, and keeps binaries from one launch to the next.
class StoredBinaries : public PipelineBinaries {
 protected:
  struct Stored {
    VkPipelineBinaryKeyKHR key{VK_STRUCTURE_TYPE_PIPELINE_BINARY_KEY_KHR};
    std::vector<char> data;
  };

  void TearDown() override {
    end_launch();
    PipelineBinaries::TearDown();
  }
  void end_launch() {
    if (layout != VK_NULL_HANDLE) vkDestroyPipelineLayout(device(), layout, nullptr);
    layout = VK_NULL_HANDLE;
  }
  void launch(std::string_view patches, VkPipelineLayoutCreateFlags flags = 0) {
    end_launch();
    start(patches, {},
          {.extensions = {"VK_KHR_pipeline_binary", "VK_KHR_pipeline_library",
                          "VK_EXT_graphics_pipeline_library"}});
    const VkPipelineLayoutCreateInfo info{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr,
                                          flags};
    ASSERT_EQ(vkCreatePipelineLayout(device(), &info, nullptr, &layout), VK_SUCCESS);
  }
  VkComputePipelineCreateInfo info_of(const Code& shader) {
    VkComputePipelineCreateInfo info = compute_info({}, memory.put(module_info(shader)));
    info.layout = layout;
    return info;
  }

  VkResult create(VkPipelineBinaryCreateInfoKHR info, VkPipelineBinaryKHR& binary) {
    info.sType = VK_STRUCTURE_TYPE_PIPELINE_BINARY_CREATE_INFO_KHR;
    VkPipelineBinaryHandlesInfoKHR handles{VK_STRUCTURE_TYPE_PIPELINE_BINARY_HANDLES_INFO_KHR,
                                           nullptr, 1, &binary};
    return DEVICE_COMMAND(device(), vkCreatePipelineBinariesKHR)(device(), &info, nullptr,
                                                                 &handles);
  }
  Stored store(const Code& shader) {
    const Batch batch(device(), std::vector{info_of(shader)});
    VkPipelineBinaryDataInfoKHR info{VK_STRUCTURE_TYPE_PIPELINE_BINARY_DATA_INFO_KHR};
    EXPECT_EQ(create({.pipeline = batch.pipelines[0]}, info.pipelineBinary), VK_SUCCESS);
    const auto get = DEVICE_COMMAND(device(), vkGetPipelineBinaryDataKHR);
    Stored stored;
    std::size_t size = 0;
    EXPECT_EQ(get(device(), &info, &stored.key, &size, nullptr), VK_SUCCESS);
    stored.data.resize(size);
    for (std::size_t too_few : {std::size_t{1}, size - 1}) {
      EXPECT_EQ(get(device(), &info, &stored.key, &too_few, stored.data.data()),
                VK_ERROR_NOT_ENOUGH_SPACE_KHR);
    }
    EXPECT_EQ(get(device(), &info, &stored.key, &size, stored.data.data()), VK_SUCCESS);
    DEVICE_COMMAND(device(), vkDestroyPipelineBinaryKHR)(device(), info.pipelineBinary, nullptr);
    return stored;
  }
  // Null if it is refused.
  VkPipelineBinaryKHR load(Stored stored) {
    const VkPipelineBinaryDataKHR data{stored.data.size(), stored.data.data()};
    const VkPipelineBinaryKeysAndDataKHR all{1, &stored.key, &data};
    VkPipelineBinaryKHR binary{};
    create({.pKeysAndDataInfo = &all}, binary);
    return binary;
  }

  // What the driver gets for a pipeline from that binary, which is destroyed, and for a dispatch. L
  // is a layout of the layer's, B its request for a buffer of inputs, | a barrier and D the
  // dispatch.
  std::string use(VkPipelineBinaryKHR binary) {
    const VkPipelineBinaryInfoKHR binaries{VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR, nullptr, 1,
                                           &binary};
    VkComputePipelineCreateInfo info = compute_info({});
    info.pNext = &binaries;
    info.layout = layout;
    std::string seen;
    mock::behaviour().on_link = [&](const void* given, const auto&) {
      if (static_cast<const VkComputePipelineCreateInfo*>(given)->layout != layout) seen += 'L';
      return VK_SUCCESS;
    };
    const Batch batch(device(), std::vector{info});
    mock::behaviour().on_link = nullptr;
    DEVICE_COMMAND(device(), vkDestroyPipelineBinaryKHR)(device(), binary, nullptr);

    const VkCommandBufferAllocateInfo one{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                          .commandBufferCount = 1};
    VkCommandBuffer commands{};
    EXPECT_EQ(vkAllocateCommandBuffers(device(), &one, &commands), VK_SUCCESS);
    mock::behaviour().on_command = [&](std::string_view command) {
      if (command == "vkCreateBuffer") seen += 'B';
      if (command == "vkCmdPipelineBarrier") seen += '|';
      if (command == "vkCmdDispatch") seen += 'D';
    };
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, batch.pipelines[0]);
    vkCmdDispatch(commands, 1, 1, 1);
    mock::behaviour().on_command = nullptr;
    vkEndCommandBuffer(commands);
    return seen;
  }

  VkPipelineLayout layout = VK_NULL_HANDLE;
  const Code reader = measuring_shader(kCompute);
  const Code plain = compile_glsl("#version 460\nvoid main() {}", Stage::Compute);
};

TEST_F(StoredBinaries, BringTheirInputsFromTheHostToTheNextLaunch) {
  launch("num-workgroups");
  const HostLayout no_sets;
  EXPECT_EQ(Batch(device(), std::vector{info_of(reader)}).codes()[0],
            mended(reader, "num-workgroups", {.layout = &no_sets}));
  const Stored reading = store(reader);
  const Stored other = store(plain);
  EXPECT_EQ(log(), "");

  launch("num-workgroups");
  EXPECT_EQ(use(load(other)), "D");
  // The mock refuses the buffer, so the dispatch is left out.
  EXPECT_EQ(use(load(reading)), "LB");
  const auto wanted = info_of(reader);
  EXPECT_EQ(use(look_up(&wanted)), "LB");

  launch("num-workgroups,isnan");
  EXPECT_EQ(load(reading), VkPipelineBinaryKHR{});
}

TEST_F(StoredBinaries, GetOnlyTheBarriersOfTheirOwnShaders) {
  launch("");
  const Stored without_layer = store(plain);
  write("rules.toml",
        "[[rule]]\npatches = 'command-barrier:when=after'\nhash = '" + hash_of(reader) + "'");
  set_variable("SHADERMEND_RULES", path("rules.toml"));
  launch("");
  const Stored chosen = store(reader);
  const Stored other = store(plain);
  launch("");
  EXPECT_EQ(use(load(chosen)), "D|");
  EXPECT_EQ(use(load(other)), "D");
  EXPECT_EQ(use(load(without_layer)), "|D|");
}

// A link may need the library with another layout, and a binary could not give that.
TEST_F(StoredBinaries, OfALibraryWithIndependentSetsReadNothing) {
  launch("fragcoord-flip-y", VK_PIPELINE_LAYOUT_CREATE_INDEPENDENT_SETS_BIT_EXT);
  const Code& flipped = reporting_shader(kFragment);
  const Module module(device(), flipped);
  VkGraphicsPipelineCreateInfo info = graphics_info(memory, {}, {stage_info(kFragment, module)});
  VkPipelineCreateFlags2CreateInfo flags{VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO,
                                         nullptr, VK_PIPELINE_CREATE_2_LIBRARY_BIT_KHR};
  const VkGraphicsPipelineLibraryCreateInfoEXT part{
      VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, &flags,
      VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT};
  info.pNext = &part;
  info.layout = layout;
  EXPECT_NE(Batch(device(), std::vector{info}).codes()[0], flipped);
  EXPECT_EQ(look_up(&info), VkPipelineBinaryKHR{});
  flags.flags |= VK_PIPELINE_CREATE_2_CAPTURE_DATA_BIT_KHR;
  EXPECT_EQ(Batch(device(), std::vector{info}).codes()[0], flipped);
  EXPECT_EQ(lines_with("keeps it as a binary"), 1) << log();
}

}  // namespace
}  // namespace shadermend::layer_test
