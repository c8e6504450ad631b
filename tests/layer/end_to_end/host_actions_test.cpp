// The patches that change no code leave valid calls, and the right values, on a real driver.
#include <gtest/gtest.h>

#include "layer/end_to_end/execute.hpp"
#include "support/with_layer.hpp"
#include "toolchain/glsl.hpp"

namespace shadermend::layer_test {

namespace {

class HostActionsTest : public testing::TestWithParam<Way> {};
INSTANTIATE_TEST_SUITE_P(, HostActionsTest, testing::ValuesIn(runnable_ways()),
                         testing::PrintToStringParamName());

TEST_P(HostActionsTest, LeaveEveryStageWorking) {
  const char* const patches =
      makes_shader_objects(GetParam().route) ? "command-barrier" : "command-barrier,no-optimize";
  const test::WithLayer layer(test::Environment{{"SHADERMEND_PATCHES", patches}});
  const Report report = execute(GetParam());
  for (const VkShaderStageFlagBits stage : GetParam().stages) {
    EXPECT_NE(report.nan_tests.at(static_cast<std::size_t>(stage_of(stage))) & Report::kRan, 0U);
  }
  EXPECT_NE(layer.log().find("command-barrier (1 site)"), std::string::npos) << layer.log();
}

TEST(FullSubgroups, HaveEveryLaneActive) {
  const test::WithLayer layer(test::Environment{{"SHADERMEND_PATCHES", "full-subgroups"}});
  const Way way{Route::Module, "compute", {VK_SHADER_STAGE_COMPUTE_BIT}};
  Session session(way);
  const Code code = compile_glsl(R"(#version 460
      #extension GL_KHR_shader_subgroup_arithmetic : require
      layout(local_size_x = 128) in;
      layout(binding = 0) buffer Report { vec4 inputs; uint full; };
      void main() { atomicAdd(full, uint(subgroupAdd(1) == gl_SubgroupSize)); })",
                                 Stage::Compute, {.version = kVersion1_3});
  EXPECT_EQ(execute(session, way, {{{VK_SHADER_STAGE_COMPUTE_BIT, code}}}).nan_tests[0], 2 * 128U);
  EXPECT_NE(layer.log().find("full-subgroups (1 site)"), std::string::npos) << layer.log();
}

}  // namespace

}  // namespace shadermend::layer_test
