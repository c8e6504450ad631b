// VK_EXT_shader_module_identifier: a stage names its code by a hash, and the driver finds the
// compiled pipeline in its cache. The application gets one of two kinds of identifier:
//
// - For a module that is the same in every pipeline, the driver's identifier of the patched code,
//   masked with the settings' digest. One from other settings is noise to the driver, and misses.
// - For one whose patching depends on the pipeline, the shader's hash. The driver's identifier for
//   each state that the module was used in is in the IdentifierStore.
#pragma once

#include "pipelines/stage_use.hpp"

namespace shadermend::layer {

struct KeptModule;

// Notes what the driver gets for a stage that came with its code: `mended`, or the module as it is.
// `state` is from state_for().
void remember_stage(const Device& device, const StageUse& use, const PipelineState& state,
                    Words original, const ShaderResult& mended) noexcept;
void remember_stage(const Device& device, const StageUse& use, const PipelineState& state,
                    const KeptModule& kept, VkShaderModule module) noexcept;

struct IdentifiedStage {
  PipelineParts depends_on;
  HostInputs inputs;
  HostActions actions;
  std::optional<std::uint64_t> patched_shader;  // Its hash, where that is known.
};

// For a stage with neither a module nor inline code.
bool has_identifier(const VkPipelineShaderStageCreateInfo& stage);
// Gives `stage`, a copy, the driver's identifier and what that code demands. Nothing if the
// application has to send the code. Throws std::bad_alloc.
std::optional<IdentifiedStage> resolve_identifier(const Device& device, Arena& arena,
                                                  VkPipelineShaderStageCreateInfo& stage,
                                                  const PipelineState& pipeline);

}  // namespace shadermend::layer
