#include "routes/pipeline_batch.hpp"

#include "hooks.hpp"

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

void warn_of_failure_without_original(Device& device, VkResult result) noexcept try {
  if (!device.has_unkept_changes || device.keeps_every_original.exchange(true)) return;
  device.log().warn("the driver failed to create a pipeline (VkResult " + std::to_string(result) +
                    "), whose modules may be patched (SHADERMEND_LOG=info lists them); modules "
                    "created from now on can fall back to their originals");
} catch (const std::bad_alloc&) {
  device.log().warn("the driver failed to create a pipeline, whose modules may be patched");
}

PFN_vkVoidFunction pipeline_hook(std::string_view name) {
  SHADERMEND_HOOK(vkDestroyPipeline, destroy_pipeline);
  return nullptr;
}

}  // namespace shadermend::layer
