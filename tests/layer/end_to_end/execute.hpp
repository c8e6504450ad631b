#pragma once

#include "layer/end_to_end/session.hpp"

namespace shadermend::layer_test {

// Runs the reporting shaders this way, in a session of their own.
Report execute(const Way& way);
// The same for a recipe that the caller has changed.
Report execute(Session& session, const Way& way, Recipe recipe);

// One storage buffer at binding 0, for every stage.
VkDescriptorSetLayout buffer_set_layout(gpu::Submission& submission);
// All the state that a draw with shader objects needs, for triangles over kArea.
void set_shader_object_state(VkDevice device, VkCommandBuffer commands);

}  // namespace shadermend::layer_test
