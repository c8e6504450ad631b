#include "layer/support/mock_test.hpp"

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

}  // namespace
}  // namespace shadermend::layer_test
