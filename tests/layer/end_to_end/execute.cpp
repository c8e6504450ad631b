#include "layer/end_to_end/execute.hpp"

#include <limits>

#include "gpu/rays.hpp"

namespace shadermend::layer_test {
namespace {

void bind_shader_objects(VkCommandBuffer commands, const Program& program, const Way& way) {
  VkDevice device = program.device();
  const auto bind = DEVICE_COMMAND(device, vkCmdBindShadersEXT);
  bind(commands, gpu::size_of(way.stages), way.stages.data(), program.shader_objects().data());
  if (!way.has(VK_SHADER_STAGE_FRAGMENT_BIT)) return;
  const VkShaderStageFlagBits vertex = VK_SHADER_STAGE_VERTEX_BIT;
  if (!way.has(vertex)) bind(commands, 1, &vertex, nullptr);
  set_shader_object_state(device, commands);
}

// The pipeline's groups are the ray generation shader and then the callable one.
void trace(Session& session, const Program& program) {
  const auto regions = gpu::group_regions(session.submission(), program.pipeline(), 2);
  const VkStridedDeviceAddressRegionKHR none{};
  DEVICE_COMMAND(session.device(), vkCmdTraceRaysKHR)
  (session.submission().commands, &regions[0], &none, &none, &regions[1], 1, 1, 1);
}

}  // namespace

VkRenderPass empty_render_pass(gpu::Submission& submission) {
  const VkSubpassDescription subpass{};
  return submission.make<VkRenderPass>(
      vkCreateRenderPass, vkDestroyRenderPass,
      VkRenderPassCreateInfo{
          .sType = TYPE(RENDER_PASS_CREATE_INFO), .subpassCount = 1, .pSubpasses = &subpass});
}

// Shader objects cannot be used in a render pass object, and old validation wants one for
// libraries.
void draw(gpu::Submission& submission, VkDevice device, const Way& way, VkRenderPass render_pass) {
  if (makes_shader_objects(way.route)) {
    const VkRenderingInfo rendering{
        .sType = TYPE(RENDERING_INFO), .renderArea = kArea, .layerCount = 1};
    vkCmdBeginRendering(submission.commands, &rendering);
  } else {
    const VkRenderPassBeginInfo begin{
        TYPE(RENDER_PASS_BEGIN_INFO), nullptr, render_pass,
        submission.make<VkFramebuffer>(
            vkCreateFramebuffer, vkDestroyFramebuffer,
            VkFramebufferCreateInfo{.sType = TYPE(FRAMEBUFFER_CREATE_INFO),
                                    .renderPass = render_pass,
                                    .width = kArea.extent.width,
                                    .height = kArea.extent.height,
                                    .layers = 1}),
        kArea};
    vkCmdBeginRenderPass(submission.commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
  }
  if (way.has(VK_SHADER_STAGE_MESH_BIT_EXT)) {
    DEVICE_COMMAND(device, vkCmdDrawMeshTasksEXT)(submission.commands, 2, 1, 1);
  } else {
    vkCmdDraw(submission.commands, 3, 1, 0, 0);
  }
  (makes_shader_objects(way.route) ? vkCmdEndRendering : vkCmdEndRenderPass)(submission.commands);
}

VkDescriptorSetLayout buffer_set_layout(gpu::Submission& submission) {
  const VkDescriptorSetLayoutBinding binding{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                             VK_SHADER_STAGE_ALL};
  return submission.make<VkDescriptorSetLayout>(
      vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
      VkDescriptorSetLayoutCreateInfo{TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), nullptr, 0, 1,
                                      &binding});
}

void set_shader_object_state(VkDevice device, VkCommandBuffer commands) {
  const VkSampleMask every_sample = 1;
  vkCmdSetViewportWithCount(commands, 1, &kViewport);
  vkCmdSetScissorWithCount(commands, 1, &kArea);
  vkCmdSetPrimitiveTopology(commands, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST);
  vkCmdSetCullMode(commands, VK_CULL_MODE_NONE);
  vkCmdSetFrontFace(commands, VK_FRONT_FACE_CLOCKWISE);
  DEVICE_COMMAND(device, vkCmdSetVertexInputEXT)(commands, 0, nullptr, 0, nullptr);
  DEVICE_COMMAND(device, vkCmdSetPolygonModeEXT)(commands, VK_POLYGON_MODE_FILL);
  DEVICE_COMMAND(device, vkCmdSetRasterizationSamplesEXT)(commands, VK_SAMPLE_COUNT_1_BIT);
  DEVICE_COMMAND(device, vkCmdSetSampleMaskEXT)(commands, VK_SAMPLE_COUNT_1_BIT, &every_sample);
  for (const auto set :
       {vkCmdSetRasterizerDiscardEnable, vkCmdSetPrimitiveRestartEnable, vkCmdSetDepthTestEnable,
        vkCmdSetDepthWriteEnable, vkCmdSetDepthBiasEnable, vkCmdSetStencilTestEnable,
        DEVICE_COMMAND(device, vkCmdSetAlphaToCoverageEnableEXT)}) {
    set(commands, VK_FALSE);
  }
}

Frame::Frame(Session& session, Way way) : session_(session), way_(std::move(way)) {
  gpu::Submission& submission = session.submission();
  const Report inputs{std::numeric_limits<float>::quiet_NaN(), 1,
                      std::numeric_limits<float>::infinity()};
  resources_ = {{gpu::storage(0, std::vector{inputs})}};
  point_ = bind_point_of({{{way_.stages[0]}}});
  layout_ = submission.bind(resources_, point_);
  render_pass_ = empty_render_pass(submission);
}

Recipe Frame::completed(Recipe recipe) {
  recipe.layout = layout_;
  recipe.render_pass = render_pass_;
  recipe.set_layout = buffer_set_layout(session_.submission());
  return recipe;
}

Report Frame::run(const Program& program) {
  gpu::Submission& submission = session_.submission();
  gpu::check(program.result(), "creating the shaders");
  if (makes_shader_objects(way_.route)) {
    bind_shader_objects(submission.commands, program, way_);
  } else {
    vkCmdBindPipeline(submission.commands, point_, program.pipeline());
  }
  switch (point_) {
    case VK_PIPELINE_BIND_POINT_COMPUTE: vkCmdDispatch(submission.commands, 2, 1, 1); break;
    case VK_PIPELINE_BIND_POINT_GRAPHICS:
      draw(submission, session_.device(), way_, render_pass_);
      break;
    default: trace(session_, program);
  }
  submission.finish();
  return gpu::values_of<Report>(resources_.buffers[0].bytes).at(0);
}

Report execute(Session& session, const Way& way, Recipe recipe) {
  Frame frame(session, way);
  return frame.run(Program(session.device(), way.route, frame.completed(std::move(recipe))));
}

Report execute(const Way& way) {
  Session session(way);
  return execute(session, way, way.recipe());
}

}  // namespace shadermend::layer_test
