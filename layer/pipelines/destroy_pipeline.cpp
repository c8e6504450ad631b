// vkDestroyPipeline: forgets a pipeline before its handle can be given out again.
#include "bindings/workgroup_count.hpp"
#include "dispatch/hooks.hpp"

namespace shadermend::layer {
namespace {

VKAPI_ATTR void VKAPI_CALL destroy_pipeline(VkDevice handle, VkPipeline pipeline,
                                            const VkAllocationCallbacks* allocator) {
  Device& device = devices.at(handle);
  device.discarding_libraries.remove(pipeline);
  // Its layout is to outlive it.
  const auto layout = device.counts ? device.counts->pipelines.find(pipeline) : nullptr;
  if (layout) device.counts->pipelines.remove(pipeline);
  device.next.DestroyPipeline(handle, pipeline, allocator);
}

}  // namespace

PFN_vkVoidFunction pipeline_hook(std::string_view name) {
  SHADERMEND_HOOK(vkDestroyPipeline, destroy_pipeline);
  return nullptr;
}

}  // namespace shadermend::layer
