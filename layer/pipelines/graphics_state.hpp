// Which parts of a graphics pipeline's create-info count. The rest may be wild pointers.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <optional>
#include <span>

namespace shadermend::layer {

struct Subsets {
  bool any() const {
    return vertex_input || pre_rasterization || fragment_shader || fragment_output;
  }

  bool vertex_input = false;
  bool pre_rasterization = false;
  bool fragment_shader = false;
  bool fragment_output = false;
};
// Those that `info` itself defines, leaving aside the libraries that it links.
Subsets own_subsets(const VkGraphicsPipelineCreateInfo& info);

std::span<const VkPipeline> linked_libraries(const VkGraphicsPipelineCreateInfo& info);

// Only for a create-info with one of those subsets.
bool is_dynamic(const VkGraphicsPipelineCreateInfo& info, VkDynamicState state);

struct SubpassAttachments {
  bool depth_stencil = false;
  std::uint32_t colors = 0;
  std::uint32_t used_colors = 0;
};

// Of a create-info for dynamic rendering that has the fragment output subset.
SubpassAttachments rendering_attachments(const VkGraphicsPipelineCreateInfo& info);

// What decides, from outside a graphics create-info, which of its pointers can be followed.
struct GraphicsContext {
  struct Linked {
    bool has_mesh_stage = false;
    bool lacks_depth_stencil = false;  // One has the output subset, with no such attachment.
  };

  bool rasterizes = true;
  const SubpassAttachments* subpass = nullptr;  // Null without a render pass.
  std::optional<Linked> linked;                 // Of its libraries, if that is known.
};

}  // namespace shadermend::layer
