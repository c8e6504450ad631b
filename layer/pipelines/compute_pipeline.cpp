#include "commands/table.hpp"
#include "pipelines/pipeline_batch.hpp"

namespace shadermend::layer {

Changes Rewrite::shaders(VkComputePipelineCreateInfo& info) {
  Changes changes;
  changes.edited = stage(info.stage, with_robustness({}, info.pNext), changes);
  return changes;
}

extern const DeviceHooks compute_pipeline_hooks{
    SHADERMEND_HOOK(vkCreateComputePipelines,
                    (create_pipelines<VkComputePipelineCreateInfo, PFN_vkCreateComputePipelines>)),
};

}  // namespace shadermend::layer
