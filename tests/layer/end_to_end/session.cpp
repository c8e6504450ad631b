#include "layer/end_to_end/session.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "support/stack.hpp"

namespace shadermend::layer_test {
namespace {

// No more than the way needs, so that the layer has to add what its patches want.
DeviceOptions options_for(const Way& way, DeviceOptions options, Sealed& memory) {
  void* chain = const_cast<void*>(options.next);
  const auto add = [&](auto features, std::vector<const char*> extensions = {}) {
    features.pNext = chain;
    chain = memory.put(features);
    options.extensions.insert(options.extensions.end(), extensions.begin(), extensions.end());
  };
  add(VkPhysicalDeviceVulkan13Features{.sType = TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES),
                                       .dynamicRendering = VK_TRUE,
                                       .maintenance4 = VK_TRUE});
  if (makes_shader_objects(way.route)) {
    add(VkPhysicalDeviceShaderObjectFeaturesEXT{TYPE(PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT),
                                                nullptr, VK_TRUE},
        {"VK_EXT_shader_object"});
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
  add(VkPhysicalDeviceFeatures2{
      .sType = TYPE(PHYSICAL_DEVICE_FEATURES_2),
      .features = {.robustBufferAccess = options.features && options.features->robustBufferAccess,
                   .geometryShader = way.has(VK_SHADER_STAGE_GEOMETRY_BIT),
                   .tessellationShader = way.has(VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT),
                   .sampleRateShading = way.kind == std::string_view("Multisampled"),
                   .multiDrawIndirect = way.has(VK_SHADER_STAGE_MESH_BIT_EXT),
                   .vertexPipelineStoresAndAtomics = VK_TRUE,
                   .fragmentStoresAndAtomics = VK_TRUE}});
  options.features = nullptr;
  options.next = chain;
  return options;
}

bool is_expected(const std::string& message) {
  if (message.find("a task shader gives this mesh shader") != std::string::npos) return true;
  // Old validation loses a fragment shader library's multisample state, with or without the layer.
  return message.find("simulated defects are on") != std::string::npos ||
         (test::stack() == "system" && message.find("renderpass-06631") != std::string::npos);
}

}  // namespace

Session::Borrowed::Borrowed(const Instance& owner, VkDevice lent) {
#define LOAD(name) \
  vk.name = reinterpret_cast<PFN_vk##name>(vkGetInstanceProcAddr(owner, "vk" #name));
  SHADERMEND_VULKAN_COMMANDS(LOAD)
#undef LOAD
  physical = owner.physical_device();
  device = lent;
  vkGetDeviceQueue(device, 0, 0, &queue);
}

Session::Session(const Way& way, const DeviceOptions& extra) {
  test::need_driver();
  instance_.emplace(InstanceOptions{.layers = {"VK_LAYER_KHRONOS_validation"},
                                    .extensions = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME}});
  Sealed memory;
  const DeviceOptions options = options_for(way, extra, memory);
  memory.seal();
  for (const std::string extension : options.extensions) {
    if (instance_->has_device_extension(extension.c_str())) continue;
    // The current driver has all that a way needs, so there a skip would hide something.
    const bool is_extra =
        std::count(extra.extensions.begin(), extra.extensions.end(), extension) != 0;
    (test::stack() == "current" && !is_extra ? test::fail
                                             : test::skip)("the driver lacks " + extension);
  }
  messenger_.emplace(*instance_, messages_);
  device_.emplace(*instance_, options);
  submission_.emplace(state_.emplace(*instance_, *device_));
}

Session::~Session() {
  submission_.reset();
  device_.reset();
  for (const std::string& text : messages_.texts) {
    if (!is_expected(text)) ADD_FAILURE() << text;
  }
}

}  // namespace shadermend::layer_test
