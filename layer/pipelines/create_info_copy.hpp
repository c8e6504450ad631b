// Copies of libraries' create-infos that outlive the application's call.
#pragma once

#include <vector>

#include "pipelines/retained_objects.hpp"
#include "support/arena.hpp"

namespace shadermend::layer {

struct SubpassAttachments {
  bool depth_stencil = false;
  std::uint32_t colors = 0;
  std::uint32_t used_colors = 0;
};

// Makes a create-info point only into `arena`, and clears the pointers that Vulkan ignores.
// Throws std::bad_alloc.
class CreateInfoCopier {
 public:
  explicit CreateInfoCopier(Arena& arena) : arena_(arena) {}

  // Each returns false if something cannot be copied. `subpass` is null without a render pass.
  bool copy(VkGraphicsPipelineCreateInfo& info, bool rasterizes, const SubpassAttachments* subpass);
  bool copy(VkRayTracingPipelineCreateInfoKHR& info);

  // The objects that the copy names.
  std::vector<RetainedObjects::Key> objects;

 private:
  template <class T>
  T* array(const T*& items, std::size_t count);
  template <class T>
  T* structure(const T*& item, bool counts);
  template <class Handle>
  void note(VkObjectType type, Handle handle);

  void chain(const void*& first);
  bool is_ignored(const VkBaseInStructure& link) const;
  void contents(VkBaseInStructure& link);
  void stages(const VkPipelineShaderStageCreateInfo*& all, std::uint32_t count);
  void libraries(VkPipelineLibraryCreateInfoKHR& linked);
  void dynamic_state(const VkPipelineDynamicStateCreateInfo*& state);
  void vertex_input(VkGraphicsPipelineCreateInfo& info, bool counts);
  void pre_rasterization(VkGraphicsPipelineCreateInfo& info, bool counts, bool rasterizes);
  void fragment_output(VkGraphicsPipelineCreateInfo& info, bool counts,
                       const SubpassAttachments& attachments);
  bool dynamic(VkDynamicState state) const;

  Arena& arena_;
  const VkGraphicsPipelineCreateInfo* graphics_ = nullptr;
  // It has that subset, and rasterization is not off for good.
  bool shades_ = false;
  bool outputs_ = false;
  bool whole_ = true;
};

}  // namespace shadermend::layer
