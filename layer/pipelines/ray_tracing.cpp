// Ray-tracing pipelines, KHR and NV.
#include "commands/table.hpp"
#include "pipelines/deferral.hpp"
#include "pipelines/pipeline_batch.hpp"

namespace shadermend::layer {
namespace {

using RayTracingInfo = VkRayTracingPipelineCreateInfoKHR;

// A batch with patched code is never deferred, so that the layer sees a rejection, and because its
// copies of the arguments end with this call.
VkResult create_deferrable(Device& device, PFN_vkCreateRayTracingPipelinesKHR next, VkDevice handle,
                           VkDeferredOperationKHR operation, VkPipelineCache cache,
                           std::uint32_t count, const RayTracingInfo* infos,
                           const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
  bool offered = false;
  const auto create = [&](std::span<const RayTracingInfo> some, VkPipeline* results) {
    offered = some.data() == infos;
    return next(handle, offered ? operation : VK_NULL_HANDLE, cache,
                static_cast<std::uint32_t>(some.size()), some.data(), allocator, results);
  };
  const VkResult result =
      PipelineBatch(device, std::span(infos, count), allocator, pipelines, create).run();
  return offered ? result : not_deferred(operation, result);
}

}  // namespace

Changes Rewrite::shaders(RayTracingInfo& info) {
  Changes changes;
  changes.shares_layout = is_library(info);
  if (device.feed) plan_fitting(info);
  stages(info.pStages, info.stageCount, with_robustness({}, info.pNext), changes);
  if (const VkPipeline* others =
          info.pLibraryInfo ? libraries(*info.pLibraryInfo, changes) : nullptr) {
    VkPipelineLibraryCreateInfoKHR* linked = arena.copy(*info.pLibraryInfo);
    linked->pLibraries = others;
    info.pLibraryInfo = linked;
    changes.edited = true;
  }
  return changes;
}

Changes Rewrite::shaders(VkRayTracingPipelineCreateInfoNV& info) {
  Changes changes;
  stages(info.pStages, info.stageCount, with_robustness({}, info.pNext), changes);
  return changes;
}

extern const DeviceHooks ray_tracing_hooks{
    SHADERMEND_HOOK(vkCreateRayTracingPipelinesKHR, create_deferrable),
    SHADERMEND_HOOK(
        vkCreateRayTracingPipelinesNV,
        (create_pipelines<VkRayTracingPipelineCreateInfoNV, PFN_vkCreateRayTracingPipelinesNV>)),
};

}  // namespace shadermend::layer
