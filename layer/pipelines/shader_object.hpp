// VK_EXT_shader_object: shaders with no pipeline, linked to each other or not.
#pragma once

#include <span>

#include "variants/variants.hpp"

namespace shadermend::layer {

inline bool is_linked(const VkShaderCreateInfoEXT& info) {
  return (info.flags & VK_SHADER_CREATE_LINK_STAGE_BIT_EXT) != 0;
}

// Destroys it through the hooks, so that they forget what was noted of it.
void discard_shader(const Device& device, VkShaderEXT shader,
                    const VkAllocationCallbacks* allocator);

// The last of kLaterStages that comes after `info` and is linked to it; else `info`.
const VkShaderCreateInfoEXT& last_linked(const VkShaderCreateInfoEXT& info,
                                         std::span<const VkShaderCreateInfoEXT> batch);
// The state for which the shader that the application gets is patched, given that last one.
DrawState usual_draw_state(const VkShaderCreateInfoEXT& last);

// In these two, `group` is one shader, or several that are linked. Two states with the same digest
// need the same code. That one is only for SPIR-V, and throws std::bad_alloc.
std::uint64_t variant_digest(Device& device, std::span<const VkShaderCreateInfoEXT> group,
                             DrawState state);
VkResult create_variant(Device& device, std::span<const VkShaderCreateInfoEXT> group,
                        DrawState state, const VkAllocationCallbacks* allocator,
                        VkShaderEXT* shaders);

}  // namespace shadermend::layer
