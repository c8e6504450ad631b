#include "commands/table.hpp"
#include "pipelines/pipeline_batch.hpp"

namespace shadermend::layer {

Changes Rewrite::shaders(VkComputePipelineCreateInfo& info) {
  PipelineState state{.count_unavailable = device.no_counts};
  const auto layout = device.counts ? device.counts->layouts.find(info.layout) : nullptr;
  if (layout) {
    layout->free_set.describe(state);
  } else if (device.counts) {
    state.count_unavailable = "the pipeline has no layout";
  }

  Changes changes;
  changes.edited = stage(info.stage, with_robustness(state, info.pNext), changes);
  if (changes.reads_count) info.layout = layout->handle;
  return changes;
}

extern const DeviceHooks compute_pipeline_hooks{
    SHADERMEND_HOOK(vkCreateComputePipelines,
                    (create_pipelines<VkComputePipelineCreateInfo, PFN_vkCreateComputePipelines>)),
};

}  // namespace shadermend::layer
