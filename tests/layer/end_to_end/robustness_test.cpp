// A pipeline's own robustness on a real driver.
#include "layer/end_to_end/session.hpp"
#include "support/harness.hpp"
#include "support/with_layer.hpp"

namespace shadermend::layer_test {
namespace {

TEST(PipelineRobustness, KeepsAnAccessPastTheEndFromTheLastElement) {
  const test::Shader shader = test::glsl(Stage::Compute, R"(
    layout(binding = 0) buffer Data { uint i; uint r; uint v[]; };
    void main() { r = v[i]; v[i + 1] = 7777; })");
  const VkPhysicalDevicePipelineRobustnessFeatures feature{
      TYPE(PHYSICAL_DEVICE_PIPELINE_ROBUSTNESS_FEATURES), nullptr, VK_TRUE};
  const VkPipelineRobustnessCreateInfo robust{
      .sType = TYPE(PIPELINE_ROBUSTNESS_CREATE_INFO),
      .storageBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_2};
  const auto run = [&](const void* pipeline_chain) {
    Session session({Route::Module, "compute", {VK_SHADER_STAGE_COMPUTE_BIT}},
                    {.extensions = {"VK_EXT_pipeline_robustness"}, .next = &feature});
    gpu::Submission& submission = session.submission();
    gpu::Resources resources{{gpu::storage<Word>(0, {100, 9, 5, 6})}};
    const Program program(session.device(), Route::Module,
                          {.sources = {{VK_SHADER_STAGE_COMPUTE_BIT, shader.words}},
                           .next = pipeline_chain,
                           .layout = submission.bind(resources, VK_PIPELINE_BIND_POINT_COMPUTE)});
    gpu::check(program.result(), "creating the pipeline");
    vkCmdBindPipeline(submission.commands, VK_PIPELINE_BIND_POINT_COMPUTE, program.pipeline());
    vkCmdDispatch(submission.commands, 1, 1, 1);
    submission.finish();
    return gpu::values_of<Word>(resources.buffers[0].bytes);
  };
  for (const char* list : {"clamp-index", "neutral"}) {
    const test::WithLayer layer(test::Environment{{"SHADERMEND_PATCHES", list}});
    EXPECT_EQ(run(&robust), (std::vector<Word>{100, 0, 5, 6})) << list;
    EXPECT_EQ(run(nullptr), (std::vector<Word>{100, 6, 5, 7777})) << list;
  }
}

}  // namespace
}  // namespace shadermend::layer_test
