// Commands that the device generates name the application's own handles, and it has sized their
// memory for those. So they run with those bound.
#include "commands/table.hpp"
#include "live/live_device.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {

extern const DeviceHooks live_command_buffer_hooks;

namespace {

enum class BoundVersion : std::uint8_t { Own, InForce };

template <class Command>
Command binder(const Device& device, BoundVersion version, std::string_view command) {
  return version == BoundVersion::Own ? after<Command>(device, live_command_buffer_hooks, command)
                                      : reinterpret_cast<Command>(device.hooks.first(command));
}

bool needs_binding_again(const LiveHandle* live) {
  if (live == nullptr) return false;
  live->pipeline->runs_generated_commands = true;
  return live->pipeline->has_had_substitute;
}

void bind_again(const Device& device, VkCommandBuffer commands, VkPipeline pipeline,
                BoundVersion version) {
  const LiveHandle* const live = device.live->pipelines.find(handle_bits(pipeline));
  if (!needs_binding_again(live)) return;
  const bool computes = live->pipeline->own->blueprint->all_shaders[0]->stage == Stage::Compute;
  binder<PFN_vkCmdBindPipeline>(device, version, "vkCmdBindPipeline")(
      commands, computes ? VK_PIPELINE_BIND_POINT_COMPUTE : VK_PIPELINE_BIND_POINT_GRAPHICS,
      pipeline);
}

void bind_named(const Device& device, VkCommandBuffer commands,
                const VkGeneratedCommandsInfoNV& info, BoundVersion version) {
  bind_again(device, commands, info.pipeline, version);
}

// Those of an execution set never have a substitute.
void bind_named(const Device& device, VkCommandBuffer commands,
                const VkGeneratedCommandsInfoEXT& info, BoundVersion version) {
  if (const auto* named = find_in_chain<VkGeneratedCommandsPipelineInfoEXT>(
          info.pNext, VK_STRUCTURE_TYPE_GENERATED_COMMANDS_PIPELINE_INFO_EXT)) {
    bind_again(device, commands, named->pipeline, version);
  }
  const auto* named = find_in_chain<VkGeneratedCommandsShaderInfoEXT>(
      info.pNext, VK_STRUCTURE_TYPE_GENERATED_COMMANDS_SHADER_INFO_EXT);
  if (named == nullptr) return;
  for (VkShaderEXT shader : array_of(named->pShaders, named->shaderCount)) {
    const LiveHandle* const live = device.live->shader_objects.find(handle_bits(shader));
    if (!needs_binding_again(live)) continue;
    binder<PFN_vkCmdBindShadersEXT>(device, version, "vkCmdBindShadersEXT")(commands, 1,
                                                                            &live->stage, &shader);
  }
}

template <class Command, class Info>
void execute_with_own(const Device& device, Command next, VkCommandBuffer commands,
                      VkBool32 preprocessed, const Info* info) {
  bind_named(device, commands, *info, BoundVersion::Own);
  next(commands, preprocessed, info);
  bind_named(device, commands, *info, BoundVersion::InForce);
}

void preprocess_with_own(const Device& device, PFN_vkCmdPreprocessGeneratedCommandsEXT next,
                         VkCommandBuffer commands, const VkGeneratedCommandsInfoEXT* info,
                         VkCommandBuffer state) {
  bind_named(device, state, *info, BoundVersion::Own);
  next(commands, info, state);
  bind_named(device, state, *info, BoundVersion::InForce);
}

}  // namespace

extern const DeviceHooks live_generated_command_hooks{
    SHADERMEND_HOOK(
        vkCmdExecuteGeneratedCommandsEXT,
        (execute_with_own<PFN_vkCmdExecuteGeneratedCommandsEXT, VkGeneratedCommandsInfoEXT>)),
    SHADERMEND_HOOK(
        vkCmdExecuteGeneratedCommandsNV,
        (execute_with_own<PFN_vkCmdExecuteGeneratedCommandsNV, VkGeneratedCommandsInfoNV>)),
    SHADERMEND_HOOK(vkCmdPreprocessGeneratedCommandsEXT, preprocess_with_own),
};

}  // namespace shadermend::layer
