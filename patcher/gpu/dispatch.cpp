#include "gpu/submission.hpp"

namespace shadermend::gpu {

Resources Device::run(const Shader& shader, const Dispatch& dispatch) {
  Resources resources = dispatch.resources;
  Submission submission(*state_);
  const bool has_base = dispatch.base != Extent{};
  const VkComputePipelineCreateInfo pipeline{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .flags = has_base ? VkPipelineCreateFlags{VK_PIPELINE_CREATE_DISPATCH_BASE_BIT} : 0,
      .stage = submission.stage(shader),
      .layout = submission.bind(resources, VK_PIPELINE_BIND_POINT_COMPUTE)};
  submission.bind_new_pipeline(VK_PIPELINE_BIND_POINT_COMPUTE, submission.vk.CreateComputePipelines,
                               pipeline);

  const auto [x, y, z] = dispatch.groups;
  if (dispatch.indirect) {
    const MappedBuffer groups = submission.buffer(dispatch.groups.data(), sizeof(Extent),
                                                  VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    submission.vk.CmdDispatchIndirect(submission.commands, groups.handle, 0);
  } else if (has_base) {
    const auto [base_x, base_y, base_z] = dispatch.base;
    submission.vk.CmdDispatchBase(submission.commands, base_x, base_y, base_z, x, y, z);
  } else {
    submission.vk.CmdDispatch(submission.commands, x, y, z);
  }
  submission.finish(dispatch.afterwards);
  return resources;
}

}  // namespace shadermend::gpu
