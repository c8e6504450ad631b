// One use of a shader's code, by a pipeline's stage or as a shader object.
#pragma once

#include "device/device.hpp"

namespace shadermend::layer {

Stage stage_from(VkShaderStageFlagBits bit);

struct StageUse {
  VkShaderStageFlagBits stage;
  const char* entry;
  const void* chain;
  const VkSpecializationInfo* specialization;
  bool varying_subgroups;
  bool full_subgroups;
  bool is_shader_object = false;
};

StageUse use_of(const VkPipelineShaderStageCreateInfo& info);

// `state` under the VkPipelineRobustnessCreateInfo of a pipeline's or a stage's chain, if any.
PipelineState with_robustness(PipelineState state, const void* chain);

// `state` with the entry point, and without what does not bear on that stage. So a stage gets the
// same code in a whole pipeline, in a library that has only part of the state, and on its own.
PipelineState state_for(const StageUse& use, const PipelineState& state);

}  // namespace shadermend::layer
