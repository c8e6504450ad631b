// A pipeline that a live change builds gets its values from the host, as the application's own do.
#include "layer/bindings/rig.hpp"
#include "layer/end_to_end/execute.hpp"
#include "layer/live/control.hpp"
#include "support/harness.hpp"

namespace shadermend::layer_test {
namespace {

std::vector<Way> ways_that_can_change() {
  std::vector<Way> ways = runnable_ways();
  std::erase_if(ways, [](const Way& way) { return way.has(VK_SHADER_STAGE_RAYGEN_BIT_KHR); });
  return ways;
}

class FedSubstitute : public testing::TestWithParam<Way> {
 protected:
  LiveControl control;
  test::WithLayer layer{test::Environment{{"SHADERMEND_DEFECTS", "no-array-length"}}};
};
INSTANTIATE_TEST_SUITE_P(, FedSubstitute, testing::ValuesIn(ways_that_can_change()),
                         testing::PrintToStringParamName());

// With one stage changed, the substitute must still fit the others, which read nothing.
TEST_P(FedSubstitute, KnowsLengthsInTheStagesThatChanged) {
  const Way& way = GetParam();
  Session session(way);
  const Recipe recipe = way.recipe(measuring_shader);
  const Program program(session.device(), way.route, Frame(session, way).completed(recipe));
  const auto stages_with_length = [&] {
    session.renew();
    const Report report = Frame(session, way).run(program);
    session.renew();
    return static_cast<std::size_t>(
        std::ranges::count(report.nan_tests, Word{Report::kRan | Report::kStages}));
  };
  EXPECT_EQ(stages_with_length(), 0U);
  control.apply("hash = '" + hash_text(module_hash(recipe.sources.back().code)) +
                "'\npatches = ['array-length']");
  EXPECT_EQ(stages_with_length(), 1U);
  EXPECT_EQ(shortfalls_of(control.patch("array-length")), "");
  EXPECT_EQ(stages_with_length(), way.stages.size());
  control.clear();
  EXPECT_EQ(stages_with_length(), 0U);
}

TEST(FedSubstitutes, KnowTheRangesOfSetsThatWereWrittenBeforeTheChange) {
  LiveControl control;
  Rig rig({{{"SHADERMEND_PATCHES", ""}, {"SHADERMEND_DEFECTS", "no-array-length"}}});
  VkPipeline pipeline = rig.pipeline("results[0].x = results.length();", rig.plain_layout);
  const auto length = [&] {
    rig.run([&](VkCommandBuffer commands) {
      vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
      Rig::bind(commands, rig.plain_layout, 0, rig.results);
      rig.aim(commands, rig.plain_layout, 0);
      vkCmdDispatch(commands, 1, 1, 1);
    });
    return rig.results.data[0][0];
  };
  EXPECT_EQ(length(), 0U);
  control.patch("array-length");
  EXPECT_EQ(length(), Rig::kResults);
}

}  // namespace
}  // namespace shadermend::layer_test
