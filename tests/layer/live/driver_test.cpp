// Live changes on a real driver, under validation.
#include <algorithm>

#include "layer/bindings/rig.hpp"
#include "layer/end_to_end/execute.hpp"
#include "layer/live/control.hpp"
#include "support/harness.hpp"

namespace shadermend::layer_test {
namespace {

class LiveWay : public testing::TestWithParam<Way> {
 protected:
  LiveControl control;
  test::WithLayer layer{test::Environment{{"SHADERMEND_DEFECTS", "folded-isnan"}}};
};
INSTANTIATE_TEST_SUITE_P(, LiveWay, testing::ValuesIn(runnable_ways()),
                         testing::PrintToStringParamName());

TEST_P(LiveWay, ChangesAfterTheApplicationHasDestroyedAllThatItWasMadeFrom) {
  const Way& way = GetParam();
  Session session(way);
  Program program(session.device(), way.route, Frame(session, way).completed(way.recipe()));
  program.destroy_libraries();
  const auto stages_that_see_nan = [&] {
    session.renew();
    const Report report = Frame(session, way).run(program);
    return static_cast<std::size_t>(std::ranges::count_if(
        report.nan_tests, [](Word bits) { return (bits & Report::kNanIsNan) != 0; }));
  };
  EXPECT_EQ(stages_that_see_nan(), 0U);

  session.renew();
  const ipc::Reply reply = control.patch("isnan");
  if (way.has(VK_SHADER_STAGE_RAYGEN_BIT_KHR)) {
    EXPECT_TRUE(test::contains(shortfalls_of(reply), "failed: it traces rays"));
    EXPECT_EQ(stages_that_see_nan(), 0U);
    return;
  }
  EXPECT_EQ(shortfalls_of(reply), "");
  EXPECT_EQ(reply.changed_pipelines, way.route == Route::ShaderObjects ? way.stages.size() : 1);
  EXPECT_EQ(stages_that_see_nan(), way.stages.size());
  control.clear();
  EXPECT_EQ(stages_that_see_nan(), 0U);
}

// Its code cannot change, but it has the switch.
TEST(LiveRays, CanBeHiddenAlsoAfterAChangeThatDidNotReachThem) {
  LiveControl control;
  const test::WithLayer layer(test::Environment{});
  const std::vector<Way> ways = runnable_ways();
  const Way& way = *std::ranges::find_if(
      ways, [](const Way& each) { return each.has(VK_SHADER_STAGE_RAYGEN_BIT_KHR); });
  Session session(way);
  const Program program(session.device(), way.route, Frame(session, way).completed(way.recipe()));
  const auto runs_under = [&](const std::string& patches) {
    session.renew();
    control.apply(patches.empty() ? "" : "patches = [" + patches + "]");
    return std::ranges::any_of(Frame(session, way).run(program).nan_tests,
                               [](Word bits) { return bits != 0; });
  };
  EXPECT_FALSE(runs_under("'hide'"));
  EXPECT_TRUE(runs_under(""));
  EXPECT_TRUE(runs_under("'hide', 'isnan'"));
  EXPECT_TRUE(runs_under("'isnan'"));
  EXPECT_FALSE(runs_under("'hide', 'isnan'"));
  EXPECT_TRUE(runs_under("'isnan'"));
}

class RecordedOnce : public testing::Test {
 protected:
  // The colour after each of `rules` has been applied, and the same commands have run again.
  gpu::Texel color_after(const std::vector<std::string>& rules) {
    const auto afterwards = [&](const std::function<void()>& again) {
      for (const std::string& each : rules) {
        reply = control.apply(each);
        again();
      }
    };
    const gpu::Texel color = test::draw({shader}, {.afterwards = afterwards}).at(1, 1);
    control.clear();
    return color;
  }
  std::string rule(const std::string& patch) const {
    return "stage = 'fragment'\npatches = ['" + patch + "']";
  }

  LiveControl control;
  test::WithLayer layer{test::Environment{}};
  test::Shader shader = test::fragment("color = vec4(0, 1, 0, 1);");
  ipc::Reply reply;
};

TEST_F(RecordedOnce, PaintAndHideTakeEffectAndAreTakenBack) {
  EXPECT_EQ(color_after({rule("paint:color=ff0000")}), (gpu::Texel{1, 0, 0, 1}));
  EXPECT_EQ(reply.changed_pipelines, 1U);
  EXPECT_EQ(shortfalls_of(reply), "");
  EXPECT_EQ(color_after({rule("hide")}), (gpu::Texel{0, 0, 0, 0}));
  EXPECT_EQ(shortfalls_of(reply), "");
  EXPECT_EQ(color_after({rule("hide"), rule("paint"), ""}), (gpu::Texel{0, 1, 0, 1}));
}

TEST_F(RecordedOnce, AnyOtherChangeSaysThatItWaits) {
  const test::Shader blue = test::fragment("color = vec4(0, 0, 1, 1);");
  EXPECT_EQ(color_after({control.replacing(shader.words, blue.words)}), (gpu::Texel{0, 1, 0, 1}));
  EXPECT_EQ(shortfalls_of(reply),
            "waiting: the change waits for the application to record its commands again\n");
}

TEST_F(RecordedOnce, PaintIsRejectedWithTheRestOfItsChange) {
  const std::string unfit = control.replacing(shader.words, test::vertex().words);
  EXPECT_EQ(color_after({unfit + "\npatches = ['paint']"}), (gpu::Texel{0, 1, 0, 1}));
  EXPECT_TRUE(test::contains(shortfalls_of(reply), "failed: it cannot use "));
  EXPECT_EQ(reply.changed_pipelines, 0U);
}

TEST_F(RecordedOnce, PaintIsTakenBackThoughTheRestIsRejected) {
  const std::string unfit = control.replacing(shader.words, test::vertex().words);
  EXPECT_EQ(color_after({rule("paint"), unfit}), (gpu::Texel{0, 1, 0, 1}));
}

class LiveCompute : public testing::Test {
 protected:
  LiveControl control;
  Rig rig{{.settings = {{"SHADERMEND_PATCHES", ""}}}};
};

TEST_F(LiveCompute, NumWorkgroupsIsSuppliedToASubstitute) {
  const auto count = [&] {
    rig.run([&](VkCommandBuffer commands) {
      rig.start_counting(commands);
      rig.aim(commands, rig.plain_layout, 0);
      vkCmdDispatch(commands, 3, 2, 1);
    });
    return rig.results.data[0];
  };
  EXPECT_EQ(count(), counted(0, 0, 0));
  control.patch("num-workgroups");
  EXPECT_EQ(count(), counted(3, 2, 1));
  control.clear();
  EXPECT_EQ(count(), counted(0, 0, 0));
}

TEST_F(LiveCompute, CommandBarrierComesAndGoes) {
  VkPipelineLayout layout = rig.layout({rig.set_layout, rig.set_layout});
  const std::array pipelines{rig.pipeline("other[0] = uvec4(1);", layout),
                             rig.pipeline(kReadsOther, layout)};
  const Rig::Buffer between = rig.buffer();
  const auto hazards = [&] {
    rig.run([&](VkCommandBuffer commands) {
      Rig::bind(commands, layout, 0, rig.results);
      Rig::bind(commands, layout, 1, between);
      rig.aim(commands, layout, 0);
      for (VkPipeline pipeline : pipelines) {
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
        vkCmdDispatch(commands, 1, 1, 1);
      }
    });
    return std::erase_if(rig.messages.texts, [](const std::string& text) {
      return text.find("AFTER_WRITE") != std::string::npos;
    });
  };
  EXPECT_GE(hazards(), 1U);
  EXPECT_EQ(shortfalls_of(control.patch("command-barrier")), "");
  EXPECT_EQ(hazards(), 0U);
  control.clear();
  EXPECT_GE(hazards(), 1U);
}

TEST_F(LiveCompute, UsesAreTheBindsThatWereSubmitted) {
  VkPipeline often = rig.pipeline("results[0].x = 1;", rig.plain_layout);
  const auto record = [&](VkCommandBuffer commands, VkPipeline pipeline, int binds) {
    Rig::begin(commands);
    for (int i = 0; i < binds; ++i)
      vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    ASSERT_EQ(vkEndCommandBuffer(commands), VK_SUCCESS);
  };
  record(rig.commands(), rig.counting, 100);
  VkCommandBuffer secondary = rig.commands(VK_COMMAND_BUFFER_LEVEL_SECONDARY);
  record(secondary, often, 3);
  rig.run([&](VkCommandBuffer commands) {
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, often);
    vkCmdExecuteCommands(commands, 1, &secondary);
  });
  const std::vector<ipc::ShaderInfo> shaders = control.shaders();
  ASSERT_EQ(shaders.size(), 2U);
  EXPECT_EQ(shaders[0].hash, module_hash(Rig::code("results[0].x = 1;")));
  EXPECT_EQ(shaders[0].uses, 4U);
  EXPECT_EQ(shaders[1].uses, 0U);
}

// These keep only the handles of their pipelines.
TEST_F(LiveCompute, UsesAreCountedInCommandBuffersForOneSubmission) {
  VkCommandBuffer secondary = rig.commands(VK_COMMAND_BUFFER_LEVEL_SECONDARY);
  VkCommandBuffer primary = rig.commands();
  for (VkCommandBuffer commands : {secondary, primary}) {
    Rig::begin(commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    for (int i = 0; i < 3; ++i)
      vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, rig.counting);
    if (commands == primary) vkCmdExecuteCommands(primary, 1, &secondary);
    ASSERT_EQ(vkEndCommandBuffer(commands), VK_SUCCESS);
  }
  rig.submit({primary});
  EXPECT_EQ(control.shaders().at(0).uses, 6U);
}

}  // namespace
}  // namespace shadermend::layer_test
