#include "probe/gpu/job.hpp"

namespace shadermend::gpu {

Resources Device::run(const Shader& shader, const Dispatch& dispatch) {
  Resources resources = dispatch.resources;
  Job job(*state_);
  const bool has_base = dispatch.base != Extent{};
  const VkComputePipelineCreateInfo pipeline{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .flags = has_base ? VkPipelineCreateFlags{VK_PIPELINE_CREATE_DISPATCH_BASE_BIT} : 0,
      .stage = job.stage(shader),
      .layout = job.bind(resources, VK_PIPELINE_BIND_POINT_COMPUTE)};
  job.bind_new_pipeline(VK_PIPELINE_BIND_POINT_COMPUTE, job.vk.CreateComputePipelines, pipeline);

  const auto [x, y, z] = dispatch.groups;
  if (dispatch.indirect) {
    const MappedBuffer groups =
        job.buffer(dispatch.groups.data(), sizeof(Extent), VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    job.vk.CmdDispatchIndirect(job.commands, groups.handle, 0);
  } else if (has_base) {
    const auto [base_x, base_y, base_z] = dispatch.base;
    job.vk.CmdDispatchBase(job.commands, base_x, base_y, base_z, x, y, z);
  } else {
    job.vk.CmdDispatch(job.commands, x, y, z);
  }
  job.finish(dispatch.afterwards);
  return resources;
}

}  // namespace shadermend::gpu
