// Copies of create-infos that outlive the application's call.
#pragma once

#include <string>
#include <vector>

#include "pipelines/graphics_state.hpp"
#include "pipelines/retained_objects.hpp"
#include "support/arena.hpp"

namespace shadermend::layer {

// Makes a create-info point only into `arena`, and clears the pointers that Vulkan ignores.
// Throws std::bad_alloc.
class CreateInfoCopier {
 public:
  // Without code, each stage loses its module or its SPIR-V.
  enum class Code : std::uint8_t { Kept, LeftOut };
  explicit CreateInfoCopier(Arena& arena, Code code = Code::Kept) : arena_(arena), code_(code) {}

  // Each returns false if something cannot be copied.
  bool copy(VkGraphicsPipelineCreateInfo& info, const GraphicsContext& context);
  bool copy(VkComputePipelineCreateInfo& info);
  bool copy(VkRayTracingPipelineCreateInfoKHR& info);
  bool copy(VkShaderCreateInfoEXT& info);

  // The objects that the copy names.
  std::vector<RetainedObjects::Key> objects;
  // Why not, as a clause.
  std::string refusal;
  bool has_identifier = false;  // In a stage, which is one such reason.

 private:
  Arena& arena_;
  Code code_;
};

}  // namespace shadermend::layer
