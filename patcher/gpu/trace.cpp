#include "gpu/trace.hpp"

#include "gpu/rays.hpp"
#include "gpu/shader_device.hpp"

namespace shadermend::gpu {

Resources trace_into_box(const Device& device, const std::vector<Shader>& shaders,
                         Resources resources) {
  const ShaderDevice with_rays(device.state().options);
  with_rays.require("rayTracingPipeline");
  Submission submission(with_rays);
  resources.push_constants = bytes_of(std::vector{scene_of(submission, {0, 0, 0, 1, 1, 10}, {})});
  std::vector<VkPipelineShaderStageCreateInfo> stages;
  stages.reserve(shaders.size());
  for (const Shader& shader : shaders) stages.push_back(submission.stage(shader));
  RayPipeline(submission, stages,
              submission.bind(resources, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR))
      .trace(1);
  submission.finish();
  return resources;
}

}  // namespace shadermend::gpu
