// What patches ask of the layer for one stage: whether it can be done, and doing it.
#pragma once

#include "pipelines/stage_use.hpp"

namespace shadermend::layer {

class StageHost final : public PipelineState::Host {
 public:
  StageHost(const Device& device, Words code, const StageUse& use)
      : device_(device), code_(code), use_(use) {}

  std::string_view subgroup_size_refusal(Word size) const override;
  std::string_view refusal(HostAction action, Word subgroup_size) const override;

 private:
  std::string_view workgroup_refusal(Word size) const;
  std::string_view full_subgroups_refusal(Word required_size) const;

  const Device& device_;
  Words code_;
  const StageUse& use_;
};

// Each gives a copy of a create-info the subgroups that patches require. Throws std::bad_alloc.
void require_subgroups(Arena& arena, VkPipelineShaderStageCreateInfo& stage,
                       const HostRequirements& requirements);
void require_subgroups(Arena& arena, VkShaderCreateInfoEXT& shader,
                       const HostRequirements& requirements);

}  // namespace shadermend::layer
