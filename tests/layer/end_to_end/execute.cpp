#include "layer/end_to_end/execute.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <limits>

#include "layer/support/application.hpp"
#include "probe/gpu/job.hpp"
#include "support/stack.hpp"

namespace shadermend::layer_test {
namespace {

#define TYPE(name) VK_STRUCTURE_TYPE_##name

// No more than the way needs, so that the layer has to add what its patches want.
DeviceOptions options_for(const Way& way, Sealed& memory) {
  DeviceOptions options;
  void* chain = nullptr;
  const auto add = [&](auto features, std::vector<const char*> extensions = {}) {
    features.pNext = chain;
    chain = memory.put(features);
    options.extensions.insert(options.extensions.end(), extensions.begin(), extensions.end());
  };
  add(VkPhysicalDeviceVulkan13Features{.sType = TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES),
                                       .dynamicRendering = VK_TRUE,
                                       .maintenance4 = VK_TRUE});
  if (makes_shader_objects(way.route)) {
#ifdef VK_EXT_shader_object
    add(VkPhysicalDeviceShaderObjectFeaturesEXT{TYPE(PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT),
                                                nullptr, VK_TRUE},
        {"VK_EXT_shader_object"});
#endif
  } else if (way.route != Route::Module || way.has(VK_SHADER_STAGE_RAYGEN_BIT_KHR)) {
    add(
        VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT{
            TYPE(PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT), nullptr, VK_TRUE},
        {"VK_EXT_graphics_pipeline_library", "VK_KHR_pipeline_library"});
  }
  if (way.has(VK_SHADER_STAGE_MESH_BIT_EXT)) {
    add(VkPhysicalDeviceMeshShaderFeaturesEXT{TYPE(PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT),
                                              nullptr, VK_TRUE, VK_TRUE},
        {"VK_EXT_mesh_shader"});
  }
  if (way.has(VK_SHADER_STAGE_RAYGEN_BIT_KHR)) {
    add(VkPhysicalDeviceVulkan12Features{.sType = TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES),
                                         .bufferDeviceAddress = VK_TRUE});
    add(
        VkPhysicalDeviceRayTracingPipelineFeaturesKHR{
            TYPE(PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR), nullptr, VK_TRUE},
        {"VK_KHR_ray_tracing_pipeline", "VK_KHR_acceleration_structure",
         "VK_KHR_deferred_host_operations"});
  }
  add(VkPhysicalDeviceFeatures2{.sType = TYPE(PHYSICAL_DEVICE_FEATURES_2),
                                .features = {.vertexPipelineStoresAndAtomics = VK_TRUE,
                                             .fragmentStoresAndAtomics = VK_TRUE}});
  options.next = chain;
  return options;
}

// Lends a device to gpu::Job.
struct Borrowed : gpu::Device::State {
  Borrowed(const Instance& owner, VkDevice lent) {
#define LOAD(name) \
  vk.name = reinterpret_cast<PFN_vk##name>(vkGetInstanceProcAddr(owner, "vk" #name));
    SHADERMEND_VULKAN_COMMANDS(LOAD)
#undef LOAD
    physical = owner.physical_device();
    device = lent;
    vkGetDeviceQueue(device, 0, 0, &queue);
  }
  ~Borrowed() { device = VK_NULL_HANDLE; }
};

#ifdef VK_EXT_shader_object
void bind_shader_objects(VkCommandBuffer commands, const Program& program, const Way& way) {
  VkDevice device = program.device();
  const auto bind = DEVICE_COMMAND(device, vkCmdBindShadersEXT);
  bind(commands, gpu::size_of(way.stages), way.stages.data(), program.shader_objects().data());
  if (!way.has(VK_SHADER_STAGE_FRAGMENT_BIT)) return;
  const VkShaderStageFlagBits vertex = VK_SHADER_STAGE_VERTEX_BIT;
  if (!way.has(vertex)) bind(commands, 1, &vertex, nullptr);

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
#else
void bind_shader_objects(VkCommandBuffer, const Program&, const Way&) {}
#endif

VkRenderPass empty_render_pass(gpu::Job& job) {
  const VkSubpassDescription subpass{};
  return job.make<VkRenderPass>(
      vkCreateRenderPass, vkDestroyRenderPass,
      VkRenderPassCreateInfo{
          .sType = TYPE(RENDER_PASS_CREATE_INFO), .subpassCount = 1, .pSubpasses = &subpass});
}

// Shader objects cannot be used in a render pass object, and old validation wants one for
// libraries.
void draw(gpu::Job& job, VkDevice device, const Way& way, VkRenderPass render_pass) {
  if (makes_shader_objects(way.route)) {
    const VkRenderingInfo rendering{
        .sType = TYPE(RENDERING_INFO), .renderArea = kArea, .layerCount = 1};
    vkCmdBeginRendering(job.commands, &rendering);
  } else {
    const VkRenderPassBeginInfo begin{
        TYPE(RENDER_PASS_BEGIN_INFO), nullptr, render_pass,
        job.make<VkFramebuffer>(vkCreateFramebuffer, vkDestroyFramebuffer,
                                VkFramebufferCreateInfo{.sType = TYPE(FRAMEBUFFER_CREATE_INFO),
                                                        .renderPass = render_pass,
                                                        .width = kArea.extent.width,
                                                        .height = kArea.extent.height,
                                                        .layers = 1}),
        kArea};
    vkCmdBeginRenderPass(job.commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
  }
  if (way.has(VK_SHADER_STAGE_MESH_BIT_EXT)) {
    DEVICE_COMMAND(device, vkCmdDrawMeshTasksEXT)(job.commands, 2, 1, 1);
  } else {
    vkCmdDraw(job.commands, 3, 1, 0, 0);
  }
  (makes_shader_objects(way.route) ? vkCmdEndRendering : vkCmdEndRenderPass)(job.commands);
}

// The pipeline's groups are the ray generation shader and then the callable one.
void trace(gpu::Job& job, const Instance& instance, const Program& program) {
  VkDevice device = program.device();
  const auto limits = instance.properties<VkPhysicalDeviceRayTracingPipelinePropertiesKHR>(
      TYPE(PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_PROPERTIES_KHR));
  const VkDeviceSize slot = std::max(limits.shaderGroupBaseAlignment, limits.shaderGroupHandleSize);
  const VkBuffer table =
      job.make<VkBuffer>(vkCreateBuffer, vkDestroyBuffer,
                         VkBufferCreateInfo{.sType = TYPE(BUFFER_CREATE_INFO),
                                            .size = 3 * slot,
                                            .usage = VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR |
                                                     VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                                                     VK_BUFFER_USAGE_TRANSFER_DST_BIT});
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device, table, &needs);
  const VkMemoryAllocateFlagsInfo addressable{TYPE(MEMORY_ALLOCATE_FLAGS_INFO), nullptr,
                                              VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const VkMemoryAllocateInfo allocation{TYPE(MEMORY_ALLOCATE_INFO), &addressable, needs.size,
                                        static_cast<Word>(std::countr_zero(needs.memoryTypeBits))};
  vkBindBufferMemory(device, table,
                     job.make<VkDeviceMemory>(vkAllocateMemory, vkFreeMemory, allocation), 0);
  const VkBufferDeviceAddressInfo of_table{TYPE(BUFFER_DEVICE_ADDRESS_INFO), nullptr, table};
  const VkDeviceAddress address = vkGetBufferDeviceAddress(device, &of_table);

  std::array<VkStridedDeviceAddressRegionKHR, 2> regions{};
  for (Word group = 0; group < regions.size(); ++group) {
    std::vector<char> handle(limits.shaderGroupHandleSize);
    DEVICE_COMMAND(device, vkGetRayTracingShaderGroupHandlesKHR)
    (device, program.pipeline(), group, 1, handle.size(), handle.data());
    const VkDeviceSize offset = slot - address % slot + group * slot;
    vkCmdUpdateBuffer(job.commands, table, offset, handle.size(), handle.data());
    regions[group] = {address + offset, slot, slot};
  }
  job.barrier();
  const VkStridedDeviceAddressRegionKHR none{};
  DEVICE_COMMAND(device, vkCmdTraceRaysKHR)
  (job.commands, &regions[0], &none, &none, &regions[1], 1, 1, 1);
}

Report run(const Instance& instance, VkDevice device, const Way& way) {
  const Borrowed state(instance, device);
  gpu::Job job(state);
  const Report inputs{std::numeric_limits<float>::quiet_NaN(), 1,
                      std::numeric_limits<float>::infinity()};
  gpu::Resources resources{{gpu::storage(0, std::vector{inputs})}};
  Recipe recipe = way.recipe();
  const VkPipelineBindPoint point = bind_point_of(recipe);
  recipe.layout = job.bind(resources, point);
  recipe.render_pass = empty_render_pass(job);
  const VkDescriptorSetLayoutBinding binding{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                             VK_SHADER_STAGE_ALL};
  recipe.set_layout = job.make<VkDescriptorSetLayout>(
      vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
      VkDescriptorSetLayoutCreateInfo{TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), nullptr, 0, 1,
                                      &binding});

  const Program program(device, way.route, recipe);
  gpu::check(program.result(), "creating the shaders");
  if (makes_shader_objects(way.route)) {
    bind_shader_objects(job.commands, program, way);
  } else {
    vkCmdBindPipeline(job.commands, point, program.pipeline());
  }
  switch (point) {
    case VK_PIPELINE_BIND_POINT_COMPUTE: vkCmdDispatch(job.commands, 2, 1, 1); break;
    case VK_PIPELINE_BIND_POINT_GRAPHICS: draw(job, device, way, recipe.render_pass); break;
    default: trace(job, instance, program);
  }
  job.finish();
  return gpu::values_of<Report>(resources.buffers[0].bytes).at(0);
}

bool is_expected(const std::string& message) {
  // Old validation loses a fragment shader library's multisample state, with or without the layer.
  return message.find("simulated defects are on") != std::string::npos ||
         (test::stack() == "system" && message.find("renderpass-06631") != std::string::npos);
}

}  // namespace

Report execute(const Way& way) {
  if (const char* reason = missing_from_headers(way.route)) test::skip(reason);
  test::need_driver();
  const Instance instance({.layers = {"VK_LAYER_KHRONOS_validation"},
                           .extensions = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME}});
  Sealed memory;
  const DeviceOptions options = options_for(way, memory);
  memory.seal();
  for (const std::string extension : options.extensions) {
    if (instance.has_device_extension(extension.c_str())) continue;
    // The current driver has every one of them, so there a skip would hide something.
    (test::stack() == "current" ? test::fail : test::skip)("the driver lacks " + extension);
  }
  Messages messages;
  const Messenger messenger(instance, messages);
  const Report report = run(instance, Device(instance, options), way);
  for (const std::string& text : messages.texts) {
    if (!is_expected(text)) ADD_FAILURE() << text;
  }
  return report;
}

}  // namespace shadermend::layer_test
