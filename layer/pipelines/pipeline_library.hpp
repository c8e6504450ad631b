// Pipeline libraries. A driver may reject patched code only when it is linked, and by then the
// application's create-info is gone. So the layer keeps a copy, to make an unpatched library from.
#pragma once

#include <vector>

#include "pipelines/create_info_copy.hpp"
#include "pipelines/fallback.hpp"

namespace shadermend::layer {

struct Library;

// One device's state.
struct LibraryState {
  explicit LibraryState(const VkDeviceCreateInfo& info);
  ~LibraryState() { retained.abandon(); }
  LibraryState(const LibraryState&) = delete;
  LibraryState& operator=(const LibraryState&) = delete;

  // The application may use a library's group handles with the pipeline that links it.
  bool shares_group_handles;
  RetainedObjects retained;
  // Pipelines that did not get the allocation callbacks that the application gave.
  HandleMap<VkPipeline, const bool> without_callbacks;
  HandleMap<VkRenderPass, const std::vector<SubpassAttachments>> render_passes;
  // Only those that have patched code or turn rasterization off.
  HandleMap<VkPipeline, Library> libraries;
};

// Rasterization is off for good, by its own state or a library's. Fragment state is then ignored.
bool discards(const Device& device, const VkGraphicsPipelineCreateInfo& info);

// Each notes what pipelines that link this one need, if it is a library. Throws std::bad_alloc.
void remember_library(const Device& device, const VkGraphicsPipelineCreateInfo& info,
                      VkPipeline pipeline, const PatchedShaders& patched);
void remember_library(const Device& device, const VkRayTracingPipelineCreateInfoKHR& info,
                      VkPipeline pipeline, const PatchedShaders& patched);

}  // namespace shadermend::layer
