#include "variants/variants.hpp"

#include <string>

#include "commands/table.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {
namespace {

DrawState varying_conditions(const Device& device, const VkDeviceCreateInfo& info) {
  const Engine& engine = device.engine();
  const bool shader_objects = enables_extension(info, VK_EXT_SHADER_OBJECT_EXTENSION_NAME);
  const bool dynamic_state =
      enables_extension(info, VK_EXT_EXTENDED_DYNAMIC_STATE_3_EXTENSION_NAME);
  DrawState varying = 0;
  if (engine.may_apply("clip-depth") && (shader_objects || dynamic_state) &&
      enables_extension(info, VK_EXT_DEPTH_CLIP_CONTROL_EXTENSION_NAME)) {
    varying |= kNegativeOneToOne;
  }
  if (engine.may_apply("fragcoord-half-pixel") && dynamic_state &&
      device.features.has(Feature::SampleRateShading)) {
    varying |= kSampleShading;
  }
  if (shader_objects && (engine.may_apply("clip-depth") || engine.may_apply("flip-y")))
    varying |= kLaterStage;
  return varying;
}

void destroy_pipeline(const Device& device, PFN_vkDestroyPipeline next, VkDevice handle,
                      VkPipeline pipeline, const VkAllocationCallbacks* allocator) {
  destroy_variants(device.variants->pipelines, pipeline, [&](VkPipeline other) {
    device.next.DestroyPipeline(handle, other, allocator);
  });
  next(handle, pipeline, allocator);
}

void log_wrong_variant(const Device& device, std::string_view when) {
  device.log().warn("a draw may get a shader that was patched for other state " +
                    std::string(when));
}

}  // namespace

std::shared_ptr<VariantState> variant_state_for(const Device& device,
                                                const VkDeviceCreateInfo& info) {
  const DrawState varying = varying_conditions(device, info);
  if (varying == 0) return nullptr;
  auto state = std::make_shared<VariantState>();
  state->varying = varying;
  // The first has draws that the layer does not know, and the second hides what is bound.
  for (const char* name : {"VK_KHR_device_address_commands", "VK_NV_command_buffer_inheritance"}) {
    // Few pipelines depend on the sample count, so that alone would be a false alarm.
    if (varying != kSampleShading && enables_extension(info, name)) {
      log_wrong_variant(device, std::string("where the application uses ") + name);
    }
  }
  return state;
}

void warn_of_wrong_variant(const Device& device, std::string_view when) noexcept try {
  if (!device.variants->has_warned.exchange(true)) log_wrong_variant(device, when);
} catch (const std::bad_alloc&) {
  device.variants->has_warned = false;
}

VkResult add_variants(const Device& device, VkPipeline pipeline, Dependence dependence,
                      const VkAllocationCallbacks* allocator,
                      Callback<VkResult(DrawState, VkPipeline&)> create) {
  dependence.conditions &= device.variants ? device.variants->varying : 0;
  if (dependence.conditions == 0) return VK_SUCCESS;
  const auto variants = std::make_shared<PipelineVariants>();
  variants->dependence = dependence;
  variants->own = variants->handles[0] = pipeline;
  VkResult result = VK_SUCCESS;
  try {
    for (DrawState state = 1; state < kDrawStates && result == VK_SUCCESS; ++state) {
      const DrawState relevant = state & dependence.conditions;
      if (relevant == state) {
        result = create(state, variants->handles[state]);
      } else {
        variants->handles[state] = variants->handles[relevant];
      }
    }
    if (result == VK_SUCCESS) device.variants->pipelines.add(pipeline, variants);
  } catch (const std::bad_alloc&) {
    result = VK_ERROR_OUT_OF_HOST_MEMORY;
  }
  if (result != VK_SUCCESS) {
    variants->for_each_other(
        [&](VkPipeline other) { device.next.DestroyPipeline(device.handle, other, allocator); });
  }
  return result;
}

extern const DeviceHooks pipeline_variant_hooks{
    SHADERMEND_HOOK(vkDestroyPipeline, destroy_pipeline),
};

}  // namespace shadermend::layer
