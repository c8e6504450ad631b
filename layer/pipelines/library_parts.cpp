// Libraries, and all that they can name. The layer may need these after the application's call to
// destroy them, and the callbacks of that call need not outlive it. So they get the device's.
#include "commands/table.hpp"
#include "pipelines/deferral.hpp"
#include "pipelines/pipeline_library.hpp"
#include "pipelines/rewrite.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {
namespace {

template <class Command>
struct LibraryPart;

template <class Info, class Handle>
struct LibraryPart<VkResult(VKAPI_PTR*)(VkDevice, const Info*, const VkAllocationCallbacks*,
                                        Handle*)> {
  using Create = VkResult(VKAPI_PTR*)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*);

  static VkResult create(const Device& /*device*/, Create next, VkDevice handle, const Info* info,
                         const VkAllocationCallbacks* /*allocator*/, Handle* object) {
    return next(handle, info, nullptr, object);
  }
};

template <VkObjectType Type, class Destroy, class Handle>
void destroy_part(const Device& device, Destroy next, VkDevice handle, Handle object,
                  const VkAllocationCallbacks* /*allocator*/) {
  device.libraries->retained.destroy(Type, next, handle, object);
}

template <class Info>
bool drops_callbacks(std::span<const Info> infos, const VkAllocationCallbacks* allocator) {
  return allocator != nullptr && std::ranges::any_of(infos, is_library<Info>);
}

// `create` is VkResult(), and calls the rest of the chain with no callbacks.
template <class Create>
VkResult create_without_callbacks(const Device& device, std::span<VkPipeline> pipelines,
                                  Create create) {
  std::ranges::fill(pipelines, VkPipeline{});
  VkResult result = create();
  for (VkPipeline& pipeline : pipelines) {
    if (pipeline == VK_NULL_HANDLE) continue;
    try {
      device.libraries->without_callbacks.add(pipeline, std::make_shared<const bool>(true));
    } catch (const std::bad_alloc&) {
      reinterpret_cast<PFN_vkDestroyPipeline>(device.hooks.first("vkDestroyPipeline"))(
          device.handle, std::exchange(pipeline, VkPipeline{}), nullptr);
      result = VK_ERROR_OUT_OF_HOST_MEMORY;
    }
  }
  return result;
}

VkResult create_graphics_parts(const Device& device, PFN_vkCreateGraphicsPipelines next,
                               VkDevice handle, VkPipelineCache cache, std::uint32_t count,
                               const VkGraphicsPipelineCreateInfo* infos,
                               const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
  if (!drops_callbacks(array_of(infos, count), allocator))
    return next(handle, cache, count, infos, allocator, pipelines);
  return create_without_callbacks(device, {pipelines, count}, [&] {
    return next(handle, cache, count, infos, nullptr, pipelines);
  });
}

VkResult create_ray_parts(const Device& device, PFN_vkCreateRayTracingPipelinesKHR next,
                          VkDevice handle, VkDeferredOperationKHR operation, VkPipelineCache cache,
                          std::uint32_t count, const VkRayTracingPipelineCreateInfoKHR* infos,
                          const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
  if (!drops_callbacks(array_of(infos, count), allocator))
    return next(handle, operation, cache, count, infos, allocator, pipelines);
  // Not deferred, since the handles must be known when it returns.
  const VkResult result = create_without_callbacks(device, {pipelines, count}, [&] {
    return next(handle, VK_NULL_HANDLE, cache, count, infos, nullptr, pipelines);
  });
  return not_deferred(operation, result);
}

void destroy_pipeline_part(const Device& device, PFN_vkDestroyPipeline next, VkDevice handle,
                           VkPipeline pipeline, const VkAllocationCallbacks* allocator) {
  LibraryState& state = *device.libraries;
  const bool has_callbacks = allocator != nullptr && !state.without_callbacks.find(pipeline);
  state.without_callbacks.remove(pipeline);
  if (has_callbacks) return next(handle, pipeline, allocator);
  state.retained.destroy(VK_OBJECT_TYPE_PIPELINE, next, handle, pipeline);
}

}  // namespace

#define CREATE_PART(Name) \
  SHADERMEND_HOOK(vkCreate##Name, (&LibraryPart<PFN_vkCreate##Name>::create))
#define DESTROY_PART(Name, TYPE)   \
  SHADERMEND_HOOK(vkDestroy##Name, \
                  (destroy_part<VK_OBJECT_TYPE_##TYPE, PFN_vkDestroy##Name, Vk##Name>))

extern const DeviceHooks library_part_hooks{
    CREATE_PART(ShaderModule),
    DESTROY_PART(ShaderModule, SHADER_MODULE),
    CREATE_PART(PipelineLayout),
    DESTROY_PART(PipelineLayout, PIPELINE_LAYOUT),
    CREATE_PART(RenderPass),
    CREATE_PART(RenderPass2),
    CREATE_PART(RenderPass2KHR),
    DESTROY_PART(RenderPass, RENDER_PASS),
    SHADERMEND_HOOK(vkCreateGraphicsPipelines, create_graphics_parts),
    SHADERMEND_HOOK(vkCreateRayTracingPipelinesKHR, create_ray_parts),
    SHADERMEND_HOOK(vkDestroyPipeline, destroy_pipeline_part),
};

#undef DESTROY_PART
#undef CREATE_PART

}  // namespace shadermend::layer
