#include "diagnose/read_findings.hpp"
#include "engine/fault_log.hpp"
#include "layer/support/mock_test.hpp"
#include "layer/support/ways.hpp"

namespace shadermend::layer_test {
namespace {

using Diagnosis = MockTest;

TEST_F(Diagnosis, IsRefusedOnADeviceWithoutTheFeaturesAndShadersRunUnchanged) {
  set_variable("SHADERMEND_DIAGNOSE", path("findings"));
  start("");
  const Recipe recipe{{{VK_SHADER_STAGE_COMPUTE_BIT, faulty_shader(VK_SHADER_STAGE_COMPUTE_BIT)}}};
  EXPECT_EQ(codes(Program(device(), Route::Module, recipe)), codes(recipe));
  EXPECT_EQ(lines_with("it lacks bufferDeviceAddress"), 1) << log();

  const diagnose::Findings findings = diagnose::read_findings(path("findings"));
  EXPECT_EQ(findings.devices, 0U);
  EXPECT_EQ(findings.refusals.size(), 1U);
}

TEST_F(Diagnosis, KeepsEachRunsCodeOutOfTheNextRunsCaches) {
  set_variable("SHADERMEND_DIAGNOSE", path("findings"));
  start("");
  start("");
  const std::vector<Path> logs = list_fault_logs(path("findings"));
  ASSERT_EQ(logs.size(), 2U);
  EXPECT_NE(read_fault_log(logs[0]).settings, read_fault_log(logs[1]).settings);
}

}  // namespace
}  // namespace shadermend::layer_test
