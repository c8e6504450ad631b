// Patched shaders on a real driver, with validation beneath the layer.
#include "layer/end_to_end/execute.hpp"
#include "layer/support/mock_test.hpp"
#include "support/harness.hpp"
#include "support/with_layer.hpp"

namespace shadermend::layer_test {
namespace {

using test::contains;

void expect_values(const Way& way, const Report& report, bool mended) {
  for (const VkShaderStageFlagBits bit : way.stages) {
    const Stage stage = stage_of(bit);
    SCOPED_TRACE(shadermend::name_of(stage));
    const auto slot = static_cast<std::size_t>(stage);
    const Word found =
        Report::kNanIsNan | Report::kInfinityIsInf | Report::kInfinityMinusInfinityIsNan;
    EXPECT_EQ(report.nan_tests[slot], Report::kRan | (mended ? found : 0));
    for (Word at = 0; kWorkgroupStages.has(stage) && at < Report::kInvocations; ++at) {
      const Word group = at / 4, row = at / 2 % 2, column = at % 2;
      const std::array<Word, 4> right{group * 2 + column, row, row * 2 + column, 1};
      EXPECT_EQ(report.ids[slot][at], mended ? right : (std::array<Word, 4>{0, 0, 0, 1}));
    }
    for (int pixel = 0; stage == Stage::Fragment && pixel < 4; ++pixel) {
      const float centre = mended ? 0.5f : 0;
      const auto row = pixel / 2;
      EXPECT_EQ(report.frag_coords[pixel], (std::array{pixel % 2 + centre, row + centre}));
    }
  }
}

class Values : public testing::TestWithParam<Way> {};
INSTANTIATE_TEST_SUITE_P(, Values, testing::ValuesIn(runnable_ways()),
                         testing::PrintToStringParamName());

TEST_P(Values, AreWrongUnderTheDefectsAndRightOnceMended) {
  for (const bool mended : {false, true}) {
    SCOPED_TRACE(mended ? "mended" : "defective");
    const test::WithLayer layer({{"SHADERMEND_DEFECTS", kMainDefects},
                                 {"SHADERMEND_PATCHES", mended ? kMainPatches : ""},
                                 {"SHADERMEND_VALIDATE", "1"}});
    expect_values(GetParam(), execute(GetParam()), mended);
  }
}

TEST(SampleShading, TurnedOnByThePipelineGivesEachSamplesPosition) {
  // The standard positions of four samples.
  constexpr std::array<test::Vec2, 4> kPositions{
      {{0.375f, 0.125f}, {0.875f, 0.375f}, {0.125f, 0.625f}, {0.625f, 0.875f}}};
  const test::WithLayer layer({{"SHADERMEND_DEFECTS", "integer-fragcoord"},
                               {"SHADERMEND_PATCHES", "fragcoord-half-pixel"}});
  const test::Shader shader = test::fragment("color = vec4(gl_FragCoord.xy, 0, 1);");
  for (const float rate : {0.25f, 0.5f, 1.0f}) {
    const auto pictures =
        test::draw_each_sample({shader}, {.samples = 4, .min_sample_shading = rate});
    for (std::size_t sample = 0; sample < kPositions.size(); ++sample) {
      const test::Vec2 offset = rate > 0.25f ? kPositions[sample] : test::Vec2{0.5f, 0.5f};
      EXPECT_TRUE(test::shows(pictures[sample],
                              [&](float x, float y) {
                                return test::Vec4{x + offset[0], y + offset[1], 0, 1};
                              }))
          << "sample " << sample << " at rate " << rate;
    }
  }
}

// Applied twice or never, the rows would run the other way and the depth would be 0.625 or 0.
TEST(Position, IsChangedOnceWhicheverStageIsLast) {
  const test::WithLayer layer(test::Environment{{"SHADERMEND_PATCHES", "clip-depth,flip-y"}});
  const test::Shader vertex = test::vertex("gl_Position.z = -0.5;");
  const test::Shader fragment = test::fragment("color = vec4(uv.y, gl_FragCoord.z, 0, 1);");
  for (const std::vector<test::Shader>& stages :
       {std::vector{vertex, fragment},
        {vertex, test::geometry(), fragment},
        {vertex, test::tess_control(), test::tess_evaluation(), fragment}}) {
    EXPECT_TRUE(test::shows(test::draw(stages),
                            [](float, float y) {
                              return test::Vec4{1 - (y + 0.5f) / 4, 0.25f, 0, 1};
                            },
                            {1e-5}))
        << stages.size() << " stages";
  }
}

// One fragment for all four pixels lies where they meet.
TEST(ShadingRate, OfAPrimitiveIsGoneOnceDropped) {
  const Way way{
      Route::Module, "Vertex", {VK_SHADER_STAGE_VERTEX_BIT, VK_SHADER_STAGE_FRAGMENT_BIT}};
  const VkPhysicalDeviceFragmentShadingRateFeaturesKHR features{
      .sType = TYPE(PHYSICAL_DEVICE_FRAGMENT_SHADING_RATE_FEATURES_KHR),
      .primitiveFragmentShadingRate = VK_TRUE};
  const VkPipelineFragmentShadingRateStateCreateInfoKHR by_primitive{
      .sType = TYPE(PIPELINE_FRAGMENT_SHADING_RATE_STATE_CREATE_INFO_KHR),
      .fragmentSize = {1, 1},
      .combinerOps = {VK_FRAGMENT_SHADING_RATE_COMBINER_OP_REPLACE_KHR,
                      VK_FRAGMENT_SHADING_RATE_COMBINER_OP_KEEP_KHR}};
  Recipe recipe = way.recipe();
  recipe.next = &by_primitive;
  recipe.sources[0].code =
      test::vertex(
          "gl_PrimitiveShadingRateEXT = gl_ShadingRateFlag2VerticalPixelsEXT |"
          "                             gl_ShadingRateFlag2HorizontalPixelsEXT;",
          {"#extension GL_EXT_fragment_shading_rate : require\n"})
          .words;
  const auto fragments = [&] {
    Session session(way, {{VK_KHR_FRAGMENT_SHADING_RATE_EXTENSION_NAME}, &features});
    return execute(session, way, recipe).frag_coords;
  };
  using Coords = decltype(Report::frag_coords);
  EXPECT_EQ(fragments(), (Coords{{{}, {}, {}, {1, 1}}}));
  const test::WithLayer layer(
      test::Environment{{"SHADERMEND_PATCHES", "drop-builtin:name=PrimitiveShadingRateKHR"}});
  EXPECT_EQ(fragments(), (Coords{{{0.5F, 0.5F}, {1.5F, 0.5F}, {0.5F, 1.5F}, {1.5F, 1.5F}}}));
}

// The application's module is faultless, so only validation beneath the layer can object.
TEST(Validation, IsBeneathTheLayer) {
  test::need_driver();
  const Code& original = plain_shader(VK_SHADER_STAGE_COMPUTE_BIT);
  Code needing_a_feature = original;
  needing_a_feature.insert(needing_a_feature.begin() + kHeaderWords,
                           {2 << spv::WordCountShift | spv::OpCapability, spv::CapabilityInt64});
  const test::TempFolder replacements;
  const auto complaints = [&] {
    const test::WithLayer layer({{"SHADERMEND_REPLACE", replacements.path()}});
    const Instance instance({.layers = {"VK_LAYER_KHRONOS_validation"},
                             .extensions = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME}});
    Messages errors(VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT);
    const Messenger messenger(instance, errors);
    // Old validation looks at capabilities only when there is a pipeline.
    const Device device(instance);
    Recipe recipe{{{VK_SHADER_STAGE_COMPUTE_BIT, original}}};
    const VkPipelineLayoutCreateInfo layout{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
    EXPECT_EQ(vkCreatePipelineLayout(device, &layout, nullptr, &recipe.layout), VK_SUCCESS);
    EXPECT_EQ(Program(device, Route::Module, recipe).result(), VK_SUCCESS);
    vkDestroyPipelineLayout(device, recipe.layout, nullptr);
    return errors.texts;
  };
  EXPECT_EQ(complaints(), std::vector<std::string>{});
  replacements.write(hash_of(original) + ".spv", needing_a_feature);
  const std::vector<std::string> texts = complaints();
  ASSERT_FALSE(texts.empty());
  EXPECT_TRUE(contains(texts[0], "Int64"));
}

TEST(Vkcube, RunsPatchedWithValidShadersAndPipelines) {
  test::need_driver();
  test::need_program("xvfb-run");
  test::need_program("vkcube");
  const test::Ran ran =
      test::run_command({"xvfb-run", "-a", test::program_path(), "run", "-p",
                         std::string(kMainPatches) + ",flip-y", "--", "vkcube", "--c", "3"},
                        {.environment = {{"SHADERMEND_LOG", "info"},
                                         {"VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"}}});
  const std::string said = ran.out + ran.err;
  EXPECT_EQ(ran.status, 0) << said;
  EXPECT_EQ(count_lines(said, "(vertex): flip-y (1 site)"), 1) << said;
  EXPECT_FALSE(contains(said, "VUID-VkShaderModuleCreateInfo"));
  EXPECT_FALSE(contains(said, "VUID-VkDeviceCreateInfo"));
  EXPECT_FALSE(contains(said, "VUID-VkGraphicsPipelineCreateInfo"));
}

}  // namespace
}  // namespace shadermend::layer_test
