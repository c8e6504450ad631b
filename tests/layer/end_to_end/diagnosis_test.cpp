// Instrumented shaders report by every route.
#include "diagnose/diagnosed.hpp"
#include "layer/end_to_end/execute.hpp"

namespace shadermend::layer_test {
namespace {

class Diagnosis : public testing::TestWithParam<Way> {};
INSTANTIATE_TEST_SUITE_P(, Diagnosis, testing::ValuesIn(runnable_ways()),
                         testing::PrintToStringParamName());

TEST_P(Diagnosis, FindsTheFaultOfEachStage) {
  const Way& way = GetParam();
  Stages found;
  for (const test::Finding& finding : test::diagnosed([&] {
         Session session(way);
         execute(session, way, way.recipe(faulty_shader));
       })) {
    EXPECT_EQ(finding.message, "sqrt(-1) is undefined, and its NaN reached a buffer");
    found.add(finding.stage);
  }
  Stages all;
  for (const VkShaderStageFlagBits stage : way.stages) all.add(stage_of(stage));
  EXPECT_EQ(found, all);
}

TEST(Robustness, ThatTheApplicationAskedForMakesAnIndexPastABufferNoFinding) {
  const Way way{Route::Module, "Compute", {VK_SHADER_STAGE_COMPUTE_BIT}};
  const Recipe recipe{{{VK_SHADER_STAGE_COMPUTE_BIT, test::glsl(Stage::Compute, R"(
    layout(binding = 0) buffer Data { uint words[]; };
    void main() { words[3] = words[words.length()]; })")
                                                         .words}}};
  for (const VkBool32 is_robust : {VK_FALSE, VK_TRUE}) {
    const VkPhysicalDeviceFeatures features{.robustBufferAccess = is_robust};
    const auto run = [&] {
      Session session(way, {.features = &features});
      execute(session, way, recipe);
    };
    EXPECT_EQ(test::diagnosed(run).size(), is_robust ? 0U : 1U);
  }
}

}  // namespace
}  // namespace shadermend::layer_test
