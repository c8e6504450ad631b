// Patches whose answer depends on the pipeline.
#include "layer/support/mock_test.hpp"

namespace shadermend::layer_test {
namespace {

constexpr auto kGeometry = VK_SHADER_STAGE_GEOMETRY_BIT;

using Rasterizing = WayTest;
INSTANTIATE_TEST_SUITE_P(, Rasterizing, testing::ValuesIn(ways_with(kFragment)),
                         testing::PrintToStringParamName());
using FromVertices = WayTest;
INSTANTIATE_TEST_SUITE_P(, FromVertices, testing::ValuesIn(ways_with(kVertex)),
                         testing::PrintToStringParamName());
using Graphics = MockTest;

TEST_P(Rasterizing, SampleShadingIsOnAboveOneSampleAPixel) {
  start(kMainPatches);
  const Code& code = reporting_shader(kFragment);
  ASSERT_NE(mended(code), mended(code, kMainPatches, {.sample_shading = true}));
  for (const auto samples : {VK_SAMPLE_COUNT_1_BIT, VK_SAMPLE_COUNT_4_BIT}) {
    for (const float rate : {0.0f, 0.25f, 0.5f, 1.0f}) {
      recipe.samples = samples;
      recipe.min_sample_shading = rate;
      const bool on = samples == 4 && rate >= 0.5f && !makes_shader_objects(GetParam().route);
      EXPECT_EQ(received(), mended_codes(recipe, {.sample_shading = on}))
          << samples << " samples at " << rate;
    }
  }
}

TEST_F(Graphics, OneModuleTakesTwoFormsInOneBatch) {
  start(kMainPatches);
  const Code& code = reporting_shader(kFragment);
  const Module module(device(), code);
  Sealed memory;
  const auto info = [&](float rate) {
    return graphics_info(memory, {.samples = VK_SAMPLE_COUNT_4_BIT, .min_sample_shading = rate},
                         {stage_info(kFragment, module)});
  };
  const Batch batch(device(), std::vector{info(0), info(1), info(0)});
  EXPECT_EQ(batch.codes(),
            (std::vector{mended(code), mended(code, kMainPatches, {.sample_shading = true}),
                         mended(code)}));
}

TEST_P(Rasterizing, PositionIsChangedInTheLastStageBeforeRasterization) {
  for (const char* patches : {"clip-depth", "flip-y", "clip-depth,flip-y"}) {
    start(patches);
    Codes expected = codes(recipe);
    const Source& last = recipe.sources[recipe.sources.size() - 2];
    expected[last.stage] = mended(last.code, patches);
    EXPECT_EQ(received(), expected) << patches;
  }
}

TEST_P(FromVertices, PositionIsChangedOnceWithTessellationOrGeometry) {
  constexpr auto kControl = VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT;
  constexpr auto kEvaluation = VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT;
  start("clip-depth,flip-y");
  for (const std::vector<VkShaderStageFlagBits>& stages :
       {std::vector{kVertex, kGeometry, kFragment},
        {kVertex, kControl, kEvaluation, kFragment},
        {kVertex, kControl, kEvaluation, kGeometry, kFragment}}) {
    recipe = Way{.stages = stages}.recipe();
    const VkShaderStageFlagBits last = stages[stages.size() - 2];
    Codes expected = codes(recipe);
    expected[last] = mended(expected[last], "clip-depth,flip-y");
    EXPECT_EQ(received(), expected);
  }
  EXPECT_EQ(log(), "");
}

TEST_P(Rasterizing, FragCoordIsCentredByWhicheverSizeTheDeviceGives) {
  const auto expect = [&](const char* extension, const void* features, CoarseShading coarse) {
    mock::behaviour().extensions.insert(extension);
    DeviceOptions options = device_options();
    options.extensions.push_back(extension);
    options.next = features;
    start("fragcoord-center", {}, options);
    EXPECT_EQ(received()[kFragment],
              mended(reporting_shader(kFragment), "fragcoord-center", {.coarse_shading = coarse}))
        << extension;
    EXPECT_EQ(log(), "");
  };
  recipe.dynamic_states = {VK_DYNAMIC_STATE_FRAGMENT_SHADING_RATE_KHR,
                           VK_DYNAMIC_STATE_SHADING_RATE_IMAGE_ENABLE_NV};
  const VkPhysicalDeviceFragmentShadingRateFeaturesKHR rates{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAGMENT_SHADING_RATE_FEATURES_KHR, nullptr, VK_TRUE};
  const VkPhysicalDeviceShadingRateImageFeaturesNV image{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADING_RATE_IMAGE_FEATURES_NV, nullptr, VK_TRUE};
  expect("VK_KHR_fragment_shading_rate", &rates, CoarseShading::ShadingRate);
  expect("VK_NV_shading_rate_image", &image, CoarseShading::ShadingRateImage);
  expect("VK_KHR_fragment_shading_rate", nullptr, CoarseShading::None);
}

TEST_P(FromVertices, PositionPatchedOfflineIsNotPatchedAgain) {
  start("clip-depth,flip-y");
  recipe.sources[0].code = mended(recipe.sources[0].code, "clip-depth,flip-y");
  EXPECT_EQ(received(), codes(recipe));
}

TEST_P(Rasterizing, DepthIsLeftAloneWithNegativeOneToOne) {
  if (makes_shader_objects(GetParam().route)) GTEST_SKIP() << "there the range is dynamic state";
  start("clip-depth,flip-y");
  recipe.negative_one_to_one = true;
  Codes expected = codes(recipe);
  const Source& last = recipe.sources[recipe.sources.size() - 2];
  expected[last.stage] = mended(last.code, "flip-y");
  EXPECT_EQ(received(), expected);
}

TEST_F(Graphics, AReusedHandleDoesNotBringBackTheOldModulesCode) {
  start(kMainPatches);
  VkShaderModule first_handle{};
  {
    const Module first(device(), reporting_shader(kFragment));
    first_handle = first;
  }
  const Module second(device(), plain_shader(kFragment));
  ASSERT_EQ(VkShaderModule{second}, first_handle);
  Sealed memory;
  const auto info =
      graphics_info(memory, {.samples = VK_SAMPLE_COUNT_4_BIT, .min_sample_shading = 1},
                    {stage_info(kFragment, second)});
  EXPECT_EQ(Batch(device(), std::vector{info}).codes(), std::vector<Code>{plain_shader(kFragment)});
}

// Each test leaves wild what the specification says is ignored, and creation must go through.
class IgnoredPointers : public MockTest {
 protected:
  void SetUp() override {
    MockTest::SetUp();
    start("fragcoord-half-pixel,fragcoord-center,isnan,clip-depth");
    vertex.emplace(device(), reporting_shader(kVertex));
    fragment.emplace(device(), reporting_shader(kFragment));
    info =
        graphics_info(memory, {}, {stage_info(kVertex, *vertex), stage_info(kFragment, *fragment)});
    // No test has tessellation or attachments.
    make_wild(info.pTessellationState, info.pDepthStencilState, info.pColorBlendState);
  }
  void TearDown() override {
    vertex.reset();
    fragment.reset();
    MockTest::TearDown();
  }

  template <class... T>
  static void make_wild(const T*&... pointers) {
    ((pointers = wild<T>()), ...);
  }
  void make_library(VkGraphicsPipelineLibraryFlagsEXT subset) {
    info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    info.pNext = memory.put(VkGraphicsPipelineLibraryCreateInfoEXT{
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, nullptr, subset});
  }
  void make_dynamic(const std::vector<VkDynamicState>& states) {
    info.pDynamicState = memory.put(VkPipelineDynamicStateCreateInfo{
        VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0,
        static_cast<Word>(states.size()), memory.put(states)});
  }
  // The number of stages that reach the driver patched.
  int patched_stages() {
    const Batch batch(device(), std::vector{info});
    EXPECT_EQ(batch.result, VK_SUCCESS);
    int patched = 0;
    for (const auto& shader : mock::shaders_in(device(), mock::handle_of(batch.pipelines[0]))) {
      patched += shader.code != reporting_shader(shader.stage);
    }
    return patched;
  }

  Sealed memory;
  std::optional<Module> vertex, fragment;
  VkGraphicsPipelineCreateInfo info{};
};

TEST_F(IgnoredPointers, WithRasterizerDiscard) {
  info.pRasterizationState = memory.put(VkPipelineRasterizationStateCreateInfo{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
      .rasterizerDiscardEnable = VK_TRUE});
  make_wild(info.pMultisampleState, info.pViewportState);
  EXPECT_EQ(patched_stages(), 2);
}

TEST_F(IgnoredPointers, WithDynamicVertexInput) {
  make_dynamic({VK_DYNAMIC_STATE_VERTEX_INPUT_EXT});
  make_wild(info.pVertexInputState);
  EXPECT_EQ(patched_stages(), 2);
}

TEST_F(IgnoredPointers, WithNullStateThatIsAllDynamic) {
  make_dynamic({VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT, VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT,
                VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT, VK_DYNAMIC_STATE_SAMPLE_MASK_EXT,
                VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT,
                VK_DYNAMIC_STATE_DEPTH_CLAMP_ENABLE_EXT, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE,
                VK_DYNAMIC_STATE_POLYGON_MODE_EXT, VK_DYNAMIC_STATE_CULL_MODE,
                VK_DYNAMIC_STATE_FRONT_FACE, VK_DYNAMIC_STATE_DEPTH_BIAS_ENABLE,
                VK_DYNAMIC_STATE_DEPTH_BIAS, VK_DYNAMIC_STATE_LINE_WIDTH});
  info.pViewportState = nullptr;
  info.pMultisampleState = nullptr;
  info.pRasterizationState = nullptr;
  EXPECT_EQ(patched_stages(), 2);
}

TEST_F(IgnoredPointers, InAVertexInputLibrary) {
  make_library(VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT);
  make_wild(info.pStages, info.pViewportState, info.pRasterizationState, info.pMultisampleState);
  EXPECT_EQ(patched_stages(), 0);
}

TEST_F(IgnoredPointers, InAPreRasterizationLibrary) {
  make_library(VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT);
  info.stageCount = 1;
  make_wild(info.pVertexInputState, info.pInputAssemblyState, info.pMultisampleState);
  EXPECT_EQ(patched_stages(), 1);
}

TEST_F(IgnoredPointers, InAFragmentShaderLibrary) {
  make_library(VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT);
  info.stageCount = 1;
  ++info.pStages;
  // With no render pass and no formats to go by, this one counts (VUID 09035).
  info.pDepthStencilState = graphics_info(memory, {}, {}).pDepthStencilState;
  make_wild(info.pVertexInputState, info.pInputAssemblyState, info.pViewportState,
            info.pRasterizationState);
  EXPECT_EQ(patched_stages(), 1);
  info.pMultisampleState = nullptr;
  EXPECT_EQ(patched_stages(), 1);
}

TEST_F(IgnoredPointers, InAFragmentOutputLibrary) {
  make_library(VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT);
  make_wild(info.pStages, info.pVertexInputState, info.pInputAssemblyState, info.pViewportState,
            info.pRasterizationState);
  EXPECT_EQ(patched_stages(), 0);
}

TEST_F(IgnoredPointers, WhenLinkingLibraries) {
  const Program library(device(), Route::Library, ways_with(kVertex).front().recipe());
  info.pNext =
      memory.put(VkPipelineLibraryCreateInfoKHR{VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR,
                                                nullptr, 1, memory.put(library.pipeline())});
  make_wild(info.pStages, info.pVertexInputState, info.pInputAssemblyState, info.pViewportState,
            info.pRasterizationState, info.pMultisampleState);
  EXPECT_EQ(patched_stages(), 2);
}

TEST_F(IgnoredPointers, InALibraryOfNoSubset) {
  info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
  make_wild(info.pStages, info.pViewportState, info.pRasterizationState, info.pMultisampleState);
  EXPECT_EQ(patched_stages(), 0);
}

}  // namespace
}  // namespace shadermend::layer_test
