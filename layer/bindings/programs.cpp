// Follows which pipelines and shader objects are bound, and forgets those that are destroyed.
#include "bindings/recording.hpp"
#include "commands/table.hpp"

namespace shadermend::layer {
namespace {

void bind_pipeline(const Device& device, PFN_vkCmdBindPipeline next, VkCommandBuffer commands,
                   VkPipelineBindPoint point, VkPipeline pipeline) {
  const HostFeed& feed = *device.feed;
  if (const std::optional<BindPoint> own = bind_point_from(point)) {
    ProgramPointer program = feed.pipelines.find(pipeline);
    if (program || is_watched(commands, *own)) {
      with_recording(device, commands, [&](Recording& recording) {
        recording.bind_pipeline(*own, std::move(program));
      });
    }
  }
  next(commands, point, pipeline);
}

void bind_shaders(const Device& device, PFN_vkCmdBindShadersEXT next, VkCommandBuffer commands,
                  std::uint32_t count, const VkShaderStageFlagBits* stages,
                  const VkShaderEXT* shaders) {
  const HostFeed& feed = *device.feed;
  for (std::uint32_t i = 0; i < count; ++i) {
    const BindPoint point = bind_point_of(stages[i]);
    ProgramPointer program = shaders ? feed.shaders.find(handle_bits(shaders[i])) : nullptr;
    if (!program && !is_watched(commands, point)) continue;
    with_recording(device, commands, [&](Recording& recording) {
      recording.bind_shader(stages[i], std::move(program));
    });
  }
  next(commands, count, stages, shaders);
}

void destroy_pipeline(const Device& device, PFN_vkDestroyPipeline next, VkDevice handle,
                      VkPipeline pipeline, const VkAllocationCallbacks* allocator) {
  // Its layout is to outlive it.
  const ProgramPointer program = device.feed->pipelines.find(pipeline);
  const ProgramPointer library = device.feed->libraries.find(pipeline);
  device.feed->pipelines.remove(pipeline);
  device.feed->libraries.remove(pipeline);
  next(handle, pipeline, allocator);
}

void destroy_shader(const Device& device, PFN_vkDestroyShaderEXT next, VkDevice handle,
                    VkShaderEXT shader, const VkAllocationCallbacks* allocator) {
  device.feed->shaders.remove(handle_bits(shader));
  next(handle, shader, allocator);
}

}  // namespace

extern const DeviceHooks feed_program_hooks{
    SHADERMEND_HOOK(vkDestroyPipeline, destroy_pipeline),
    SHADERMEND_HOOK(vkDestroyShaderEXT, destroy_shader),
    SHADERMEND_HOOK(vkCmdBindPipeline, bind_pipeline),
    SHADERMEND_HOOK(vkCmdBindShadersEXT, bind_shaders),
};

}  // namespace shadermend::layer
