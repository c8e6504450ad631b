// Rays that pass through all six stages.
#include "diagnose/diagnosed.hpp"
#include "gpu/rays.hpp"
#include "layer/end_to_end/session.hpp"
#include "layer/support/mock_test.hpp"
#include "support/harness.hpp"
#include "support/with_layer.hpp"

namespace shadermend::layer_test {
namespace {

using test::Vec4;

struct RayStage {
  VkShaderStageFlagBits bit;
  Stage stage;
  const char* glsl;
};

// The intersection shader's last report depends on what became of the one before it.
constexpr RayStage kRayStages[] = {{VK_SHADER_STAGE_RAYGEN_BIT_KHR, Stage::RayGeneration, R"(
      layout(binding = 0) buffer Seen { vec4 seen[]; };
      layout(binding = 1) buffer Scene { uvec2 scene; };
      layout(location = 0) rayPayloadEXT vec4 payload;
      layout(location = 1) callableDataEXT vec4 data;
      void main() {
        traceRayEXT(accelerationStructureEXT(scene), 0, 0xFF, 0, 0, 0,
                    vec3(gl_LaunchIDEXT) + vec3(0.5, 0.5, 0), 0, vec3(0, 0, 1), 100, 0);
        data = payload;
        executeCallableEXT(0, 1);
        seen[gl_LaunchIDEXT.x] = data;
      })"},
                                   {VK_SHADER_STAGE_MISS_BIT_KHR, Stage::Miss, R"(
      layout(location = 0) rayPayloadInEXT vec4 payload;
      void main() { payload = vec4(gl_RayTmaxEXT, 0, gl_WorldRayOriginEXT.x, 0); })"},
                                   {VK_SHADER_STAGE_CALLABLE_BIT_KHR, Stage::Callable, R"(
      layout(location = 1) callableDataInEXT vec4 data;
      void main() { data.w += gl_LaunchSizeEXT.x * 10; })"},
                                   {VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR, Stage::ClosestHit, R"(
      layout(location = 0) rayPayloadInEXT vec4 payload;
      void main() {
        payload = vec4(gl_HitTEXT, gl_HitKindEXT, gl_WorldRayOriginEXT.x, gl_ObjectToWorldEXT[3].z);
      })"},
                                   {VK_SHADER_STAGE_ANY_HIT_BIT_KHR, Stage::AnyHit, R"(
      void main() {
        if (gl_LaunchIDEXT.x == 1 && gl_HitTEXT < 5) ignoreIntersectionEXT;
        if (gl_LaunchIDEXT.x == 2 && gl_HitTEXT < 5) terminateRayEXT;
      })"},
                                   {VK_SHADER_STAGE_INTERSECTION_BIT_KHR, Stage::Intersection, R"(
      void main() {
        if (gl_ObjectRayOriginEXT.x > 3) return;
        reportIntersectionEXT(6, 10 + gl_LaunchIDEXT.x);
        reportIntersectionEXT(4, 20 + gl_LaunchIDEXT.x);
        if (gl_RayTmaxEXT == 4) reportIntersectionEXT(3, 30 + gl_LaunchIDEXT.x);
      })"}};

// Each stage starts with the code `first`.
gpu::RayPipeline bind_pipeline(Session& session, VkPipelineLayout layout,
                               const std::string& first) {
  std::vector<VkPipelineShaderStageCreateInfo> stages;
  for (const auto& [bit, stage, glsl] : kRayStages) {
    std::string text = glsl;
    text.insert(text.find('{', text.find("main()")) + 1, first);
    const Code code =
        test::glsl(stage, text, {"#extension GL_EXT_ray_tracing : require", kVersion1_4}).words;
    stages.push_back(
        stage_info(bit, session.submission().make<VkShaderModule>(
                            vkCreateShaderModule, vkDestroyShaderModule, module_info(code))));
  }
  return {session.submission(), stages, layout};
}

std::vector<Vec4> trace_four_rays(const std::string& first = "") {
  const VkPhysicalDeviceAccelerationStructureFeaturesKHR structures{
      TYPE(PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR), nullptr, VK_TRUE};
  Session session({Route::Module, "Rays", {VK_SHADER_STAGE_RAYGEN_BIT_KHR}}, {.next = &structures});
  const VkDeviceAddress scene = gpu::scene_of(session.submission(), {0, 0, 0, 3, 1, 7}, {0, 0, 2});
  gpu::Resources resources{
      {gpu::storage(0, std::vector<Vec4>(4)), gpu::storage(1, std::vector{scene})}};
  bind_pipeline(session,
                session.submission().bind(resources, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR), first)
      .trace(4);
  session.submission().finish();
  return gpu::values_of<Vec4>(resources.buffers[0].bytes);
}

TEST(RayStages, SeeTheSameInputsThroughPrivateCopies) {
  // The nearest hit, the farthest since the others are ignored, one that ends the ray, and a miss.
  std::vector<Vec4> expected{
      {3, 30, 0.5F, 42}, {6, 11, 1.5F, 42}, {4, 22, 2.5F, 42}, {100, 0, 3.5F, 40}};
  const std::vector<Vec4> bare = trace_four_rays();
  // Lavapipe misses the nearest, because a report does not change the RayTmax that it reads.
  if (test::stack() == "current") expected[0] = bare[0];
  EXPECT_EQ(bare, expected);
  for (const char* patches : {"private-io", "neutral"}) {
    const test::WithLayer layer({{"SHADERMEND_PATCHES", patches}, {"SHADERMEND_VALIDATE", "1"}});
    EXPECT_EQ(trace_four_rays(), expected) << patches;
    EXPECT_EQ(count_lines(layer.log(), "private-io ("), std::size(kRayStages)) << layer.log();
  }
}

TEST(RayStages, EachReportsItsFaults) {
  const std::vector<Vec4> bare = trace_four_rays();
  const auto run = [&] { EXPECT_EQ(trace_four_rays("int t[2]; t[gl_LaunchIDEXT.x] = 1;"), bare); };
  Stages found;
  for (const test::Finding& finding : test::diagnosed(run)) found.add(finding.stage);
  for (const RayStage& each : kRayStages) EXPECT_TRUE(found.has(each.stage)) << each.glsl;
}

}  // namespace
}  // namespace shadermend::layer_test
