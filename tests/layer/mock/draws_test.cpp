// What recording costs while draws are hooked, and the draws that cannot get their variants.
#include "../../../layer/variants/sample_counts.hpp"
#include "layer/support/mock_test.hpp"
#include "layer/support/watch.hpp"

namespace shadermend::layer_test {
namespace {

class Draws : public MockTest {
 protected:
  static constexpr auto kVertex = VK_SHADER_STAGE_VERTEX_BIT;
  static constexpr auto kFragment = VK_SHADER_STAGE_FRAGMENT_BIT;

  // With what DXVK, vkd3d-proton and zink all enable.
  void start_translator(const char* patches, std::vector<const char*> extensions = {}) {
    const VkPhysicalDeviceFeatures features{.sampleRateShading = VK_TRUE};
    DeviceOptions options = device_options();
    options.features = &features;
    extensions.push_back("VK_EXT_extended_dynamic_state3");
    mock::behaviour().extensions.insert(extensions.begin(), extensions.end());
    options.extensions.insert(options.extensions.end(), extensions.begin(), extensions.end());
    start(patches, {}, options);
  }

  static Recipe dynamic_recipe(const Code& (*shader)(VkShaderStageFlagBits) = reporting_shader) {
    return {.sources = {{kVertex, shader(kVertex)}, {kFragment, shader(kFragment)}},
            .min_sample_shading = 0.25F,
            .dynamic_states = {VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT,
                               VK_DYNAMIC_STATE_DEPTH_CLIP_NEGATIVE_ONE_TO_ONE_EXT}};
  }

  VkCommandBuffer commands() const { return reinterpret_cast<VkCommandBuffer>(device()); }
  void bind(const Program& program) {
    DEVICE_COMMAND(device(), vkCmdBindPipeline)
    (commands(), VK_PIPELINE_BIND_POINT_GRAPHICS, program.pipeline());
  }
  void set_samples(VkSampleCountFlagBits samples) {
    DEVICE_COMMAND(device(), vkCmdSetRasterizationSamplesEXT)(commands(), samples);
  }
  void set_negative_one_to_one(VkBool32 on) {
    DEVICE_COMMAND(device(), vkCmdSetDepthClipNegativeOneToOneEXT)(commands(), on);
  }
  void draw() { DEVICE_COMMAND(device(), vkCmdDraw)(commands(), 3, 1, 0, 0); }
  void end() { DEVICE_COMMAND(device(), vkEndCommandBuffer)(commands()); }
  Code bound_fragment_code() const {
    return mock::shaders_in(device(), mock::records().bound_pipeline).at(1).code;
  }
  int warnings() const { return lines_with("patched for other state"); }
};

TEST_F(Draws, CostNoAllocationOrLockUnderTheMainPatchesUntilAPipelineHasVariants) {
  const Watch watch(layer_library());
  start_translator(kMainPatches);
  const Usage before = watch.usage();
  {
    const Program pipeline(device(), Route::Inline, dynamic_recipe(plain_shader));
    const Program objects(device(), Route::ShaderObjects, dynamic_recipe(plain_shader));
    set_samples(VK_SAMPLE_COUNT_4_BIT);
    bind(pipeline);
    draw();
    DEVICE_COMMAND(device(), vkCmdBindShadersEXT)
    (commands(), 1, &kVertex, objects.shader_objects().data());
    set_samples(VK_SAMPLE_COUNT_8_BIT);
    draw();
    end();
  }
  EXPECT_EQ(watch.usage().allocations, before.allocations);
  EXPECT_EQ(watch.usage().locks_taken, before.locks_taken);
  stop();
}

TEST_F(Draws, FollowASampleCountThatWasSetBeforeTheirPipelineExisted) {
  start_translator(kMainPatches);
  set_samples(VK_SAMPLE_COUNT_8_BIT);
  const Program program(device(), Route::Inline, dynamic_recipe());
  const Code& code = reporting_shader(kFragment);
  bind(program);
  draw();
  EXPECT_EQ(bound_fragment_code(), mended(code, kMainPatches, {.sample_shading = true}));
  set_samples(VK_SAMPLE_COUNT_4_BIT);
  draw();
  EXPECT_EQ(bound_fragment_code(), mended(code));
}

TEST(SampleCounts, NeverGivesOneCommandBufferTheCountOfAnother) {
  layer::SampleCounts counts;
  std::vector<char> buffers(5000);
  std::vector<bool> kept;
  const auto handle = [&](std::size_t i) { return reinterpret_cast<VkCommandBuffer>(&buffers[i]); };
  const auto samples = [](std::size_t i) {
    return static_cast<VkSampleCountFlagBits>(1U << i % 7);
  };
  for (std::size_t i = 0; i < buffers.size(); ++i)
    kept.push_back(counts.set(handle(i), samples(i)));
  ASSERT_TRUE(kept.front() && !kept.back());
  for (std::size_t i = buffers.size(); i-- != 0;) {
    ASSERT_EQ(counts.take(handle(i)), kept[i] ? std::optional(samples(i)) : std::nullopt) << i;
  }
  EXPECT_TRUE(counts.set(handle(buffers.size() - 1), VK_SAMPLE_COUNT_2_BIT));
}

TEST_F(Draws, WarnOnceWhenTheStateChangesDuringTransformFeedback) {
  start_translator("clip-depth");
  const Program program(device(), Route::Inline, dynamic_recipe());
  bind(program);
  set_negative_one_to_one(VK_TRUE);
  DEVICE_COMMAND(device(), vkCmdBeginTransformFeedbackEXT)(commands(), 0, 0, nullptr, nullptr);
  draw();
  EXPECT_EQ(warnings(), 0) << log();
  set_negative_one_to_one(VK_FALSE);
  draw();
  draw();
  EXPECT_EQ(warnings(), 1) << log();
}

TEST_F(Draws, WarnWhenTheDeviceGeneratesOneThatNeedsAnotherVariant) {
  start_translator("clip-depth");
  const Program program(device(), Route::Inline, dynamic_recipe());
  const VkGeneratedCommandsInfoEXT info{VK_STRUCTURE_TYPE_GENERATED_COMMANDS_INFO_EXT, nullptr,
                                        kVertex};
  bind(program);
  for (const VkBool32 on : {VK_FALSE, VK_TRUE}) {
    set_negative_one_to_one(on);
    DEVICE_COMMAND(device(), vkCmdExecuteGeneratedCommandsEXT)(commands(), VK_FALSE, &info);
    EXPECT_EQ(warnings(), static_cast<int>(on)) << log();
  }
}

TEST_F(Draws, WarnWhenLibrariesCannotBeExchangedForTheirVariants) {
  start_translator("clip-depth");
  Sealed memory;
  const VkGraphicsPipelineLibraryCreateInfoEXT all{
      VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, nullptr, 15};
  const Module module(device(), reporting_shader(kVertex));
  auto info = graphics_info(memory, dynamic_recipe(), {stage_info(kVertex, module)});
  info.pNext = &all;
  info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
  const Batch library(device(), std::vector{info});
  const VkPipelineLibraryCreateInfoKHR linked{VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR,
                                              nullptr, 1, library.pipelines.data()};
  const Unknown unknown{.next = &linked};
  const Batch pipeline(device(), std::vector{VkGraphicsPipelineCreateInfo{info.sType, &unknown}});
  EXPECT_EQ(pipeline.result, VK_SUCCESS);
  EXPECT_EQ(warnings(), 1) << log();
}

TEST_F(Draws, WarnWhenAPipelineWithSuchStateComesFromABinary) {
  start_translator("clip-depth");
  Sealed memory;
  const Module module(device(), reporting_shader(kVertex));
  for (const bool dynamic : {false, true}) {
    auto info =
        graphics_info(memory, dynamic ? dynamic_recipe() : Recipe{}, {stage_info(kVertex, module)});
    const Batch compiled(device(), std::vector{info});
    VkPipelineBinaryKHR binary = binary_of(device(), compiled.pipelines[0]);
    const VkPipelineBinaryInfoKHR binaries{VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR, nullptr, 1,
                                           &binary};
    info.pNext = &binaries;
    EXPECT_EQ(Batch(device(), std::vector{info}).result, VK_SUCCESS);
    DEVICE_COMMAND(device(), vkDestroyPipelineBinaryKHR)(device(), binary, nullptr);
    EXPECT_EQ(warnings(), dynamic ? 1 : 0) << log();
  }
}

TEST_F(Draws, WarnOfCommandsThatTheLayerDoesNotFollow) {
  start_translator(kMainPatches, {"VK_KHR_device_address_commands"});
  EXPECT_EQ(warnings(), 0) << log();
  start_translator("flip-y", {"VK_KHR_device_address_commands"});
  EXPECT_EQ(warnings(), 1) << log();
}

}  // namespace
}  // namespace shadermend::layer_test
