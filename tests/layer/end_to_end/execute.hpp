#pragma once

#include "layer/end_to_end/session.hpp"

namespace shadermend::layer_test {

// What the reporting shaders need, in the session's submission.
class Frame {
 public:
  Frame(Session& session, Way way);

  // With the layouts and the render pass.
  Recipe completed(Recipe recipe);
  Report run(const Program& program);

 private:
  Session& session_;
  Way way_;
  gpu::Resources resources_;
  VkPipelineBindPoint point_;
  VkPipelineLayout layout_;
  VkRenderPass render_pass_;
};

// Runs the reporting shaders this way, in a session of their own.
Report execute(const Way& way);
// The same for a recipe that the caller has changed.
Report execute(Session& session, const Way& way, Recipe recipe);

VkRenderPass empty_render_pass(gpu::Submission& submission);
// One draw over kArea with what is bound, in a render pass of its own.
void draw(gpu::Submission& submission, VkDevice device, const Way& way, VkRenderPass render_pass);
// One storage buffer at binding 0, for every stage.
VkDescriptorSetLayout buffer_set_layout(gpu::Submission& submission);
// All the state that a draw with shader objects needs, for triangles over kArea.
void set_shader_object_state(VkDevice device, VkCommandBuffer commands);

}  // namespace shadermend::layer_test
