// Patching one stage: which of the patches' requests the layer can meet, and meeting them.
#pragma once

#include "pipelines/stage_use.hpp"

namespace shadermend::layer {

// `state` is from state_for(). With no `log_mode`, as for code that is only asked about or was
// logged by an earlier try, it stays out of the log.
ShaderResult mend_for(const Device& device, Words code, const StageUse& use,
                      const PipelineState& state, std::optional<LogMode> log_mode);
// The same for any context, such as a module's. All mending in the layer goes through this.
ShaderResult mend_on(const Device& device, Words code, const Context& context,
                     std::optional<LogMode> log_mode);

// Each gives a copy of a create-info the subgroups that patches require. Throws std::bad_alloc.
void require_subgroups(Arena& arena, VkPipelineShaderStageCreateInfo& stage,
                       const HostRequirements& requirements);
void require_subgroups(Arena& arena, VkShaderCreateInfoEXT& shader,
                       const HostRequirements& requirements);

}  // namespace shadermend::layer
