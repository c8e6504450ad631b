// Follows binds and dynamic state, and gives each draw its variants.
#include "commands/draws.hpp"
#include "commands/table.hpp"
#include "variants/draw_bindings.hpp"

namespace shadermend::layer {
namespace {

// Null if the command buffer has had nothing that matters.
std::shared_ptr<DrawBindings> known_bindings(const Device& device, VkCommandBuffer commands) {
  return device.variants->command_buffers.find(commands);
}

// Null, with a warning, if there is no memory.
std::shared_ptr<DrawBindings> bindings_of(const Device& device, VkCommandBuffer commands) try {
  std::shared_ptr<DrawBindings> bindings = known_bindings(device, commands);
  if (!bindings) {
    bindings = std::make_shared<DrawBindings>(*device.variants, commands);
    device.variants->command_buffers.add(commands, bindings);
    if (const auto samples = device.variants->sample_counts.take(commands))
      bindings->set_samples(*samples);
  }
  return bindings;
} catch (const std::bad_alloc&) {
  device.log().warn("out of memory: a draw may get a shader that was patched for other state");
  return nullptr;
}

void forget(const Device& device, VkCommandBuffer commands) {
  device.variants->command_buffers.remove(commands);
  device.variants->sample_counts.take(commands);
}

// This also forgets a command buffer that was reset, or freed with its pool, while recording.
VkResult begin(const Device& device, PFN_vkBeginCommandBuffer next, VkCommandBuffer commands,
               const VkCommandBufferBeginInfo* info) {
  forget(device, commands);
  return next(commands, info);
}

VkResult end(const Device& device, PFN_vkEndCommandBuffer next, VkCommandBuffer commands) {
  forget(device, commands);
  return next(commands);
}

void bind_pipeline(const Device& device, PFN_vkCmdBindPipeline next, VkCommandBuffer commands,
                   VkPipelineBindPoint point, VkPipeline pipeline) {
  next(commands, point, pipeline);
  if (point != VK_PIPELINE_BIND_POINT_GRAPHICS) return;
  auto variants = device.variants->pipelines.find(pipeline);
  if (const auto bindings =
          variants ? bindings_of(device, commands) : known_bindings(device, commands)) {
    bindings->bind_pipeline(std::move(variants));
  }
}

void bind_group(const Device& device, PFN_vkCmdBindPipelineShaderGroupNV next,
                VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline,
                std::uint32_t group) {
  next(commands, point, pipeline, group);
  if (device.variants->pipelines.find(pipeline))
    warn_of_wrong_variant(device, "in an NV shader group");
  if (const auto bindings = known_bindings(device, commands)) bindings->bind_pipeline(nullptr);
}

void bind_shaders(const Device& device, PFN_vkCmdBindShadersEXT next, VkCommandBuffer commands,
                  std::uint32_t count, const VkShaderStageFlagBits* stages,
                  const VkShaderEXT* shaders) {
  next(commands, count, stages, shaders);
  const auto bindings = device.variants->includes_shader_objects()
                            ? bindings_of(device, commands)
                            : known_bindings(device, commands);
  for (std::uint32_t i = 0; bindings && i < count; ++i) {
    bindings->bind_shader(stages[i], shaders != nullptr ? shaders[i] : VK_NULL_HANDLE);
  }
}

void set_depth_range(const Device& device, PFN_vkCmdSetDepthClipNegativeOneToOneEXT next,
                     VkCommandBuffer commands, VkBool32 on) {
  next(commands, on);
  if ((device.variants->varying & kNegativeOneToOne) == 0) return;
  if (const auto bindings = bindings_of(device, commands))
    bindings->set_negative_one_to_one(on != VK_FALSE);
}

void set_samples(const Device& device, PFN_vkCmdSetRasterizationSamplesEXT next,
                 VkCommandBuffer commands, VkSampleCountFlagBits samples) {
  next(commands, samples);
  if ((device.variants->varying & kSampleShading) == 0) return;
  if (!known_bindings(device, commands) && device.variants->sample_counts.set(commands, samples))
    return;
  if (const auto bindings = bindings_of(device, commands)) bindings->set_samples(samples);
}

// Out of line, so that a draw's usual path is a few loads and a jump.
[[gnu::noinline]] void bind_variants(const Device& device, VkCommandBuffer commands) {
  if (const auto bindings = known_bindings(device, commands)) bindings->bind_variants(device);
}

void bind_own(const Device& device, VkCommandBuffer commands) {
  if (const auto bindings = known_bindings(device, commands)) bindings->bind_own(device);
}

template <class Command>
struct Draw;

template <class... Arguments>
struct Draw<void(VKAPI_PTR*)(VkCommandBuffer, Arguments...)> {
  static void hook(const Device& device, void(VKAPI_PTR* next)(VkCommandBuffer, Arguments...),
                   VkCommandBuffer commands, Arguments... arguments) {
    if (device.variants->stale.may_hold(handle_bits(commands))) [[unlikely]]
      bind_variants(device, commands);
    next(commands, arguments...);
  }
};

template <bool Begins>
void set_capturing(const Device& device, PFN_vkCmdBeginTransformFeedbackEXT next,
                   VkCommandBuffer commands, std::uint32_t first, std::uint32_t count,
                   const VkBuffer* counters, const VkDeviceSize* offsets) {
  if (const auto bindings = known_bindings(device, commands)) {
    if (Begins) bindings->bind_variants(device);
    bindings->set_capturing(Begins);
  }
  next(commands, first, count, counters, offsets);
}

constexpr VkShaderStageFlags kDrawingStages =
    VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_MESH_BIT_EXT;

// Generated commands name the application's handles, and what is bound must match those.
void execute_generated(const Device& device, PFN_vkCmdExecuteGeneratedCommandsEXT next,
                       VkCommandBuffer commands, VkBool32 preprocessed,
                       const VkGeneratedCommandsInfoEXT* info) {
  if (info->shaderStages & kDrawingStages) bind_own(device, commands);
  next(commands, preprocessed, info);
}

void preprocess_generated(const Device& device, PFN_vkCmdPreprocessGeneratedCommandsEXT next,
                          VkCommandBuffer commands, const VkGeneratedCommandsInfoEXT* info,
                          VkCommandBuffer state) {
  if (info->shaderStages & kDrawingStages) bind_own(device, state);
  next(commands, info, state);
}

void execute_generated_nv(const Device& device, PFN_vkCmdExecuteGeneratedCommandsNV next,
                          VkCommandBuffer commands, VkBool32 preprocessed,
                          const VkGeneratedCommandsInfoNV* info) {
  if (info->pipelineBindPoint == VK_PIPELINE_BIND_POINT_GRAPHICS) bind_own(device, commands);
  next(commands, preprocessed, info);
}

}  // namespace

#define DRAW(command) SHADERMEND_HOOK(command, &Draw<PFN_##command>::hook)

extern const DeviceHooks variant_binding_hooks{
    SHADERMEND_HOOK(vkBeginCommandBuffer, begin),
    SHADERMEND_HOOK(vkEndCommandBuffer, end),
    SHADERMEND_HOOK(vkCmdBindPipeline, bind_pipeline),
    SHADERMEND_HOOK(vkCmdBindPipelineShaderGroupNV, bind_group),
    SHADERMEND_HOOK(vkCmdBindShadersEXT, bind_shaders),
    SHADERMEND_HOOK(vkCmdSetDepthClipNegativeOneToOneEXT, set_depth_range),
    SHADERMEND_HOOK(vkCmdSetRasterizationSamplesEXT, set_samples),
    SHADERMEND_HOOK(vkCmdBeginTransformFeedbackEXT, set_capturing<true>),
    SHADERMEND_HOOK(vkCmdEndTransformFeedbackEXT, set_capturing<false>),
    SHADERMEND_HOOK(vkCmdExecuteGeneratedCommandsEXT, execute_generated),
    SHADERMEND_HOOK(vkCmdPreprocessGeneratedCommandsEXT, preprocess_generated),
    SHADERMEND_HOOK(vkCmdExecuteGeneratedCommandsNV, execute_generated_nv),
    SHADERMEND_DRAW_COMMANDS(DRAW),
};

#undef DRAW

}  // namespace shadermend::layer
