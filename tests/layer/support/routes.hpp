// Hands the same shaders to a driver by any of the routes that an application can take. Every
// argument is on read-only pages that are unmapped when the call returns.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <ostream>
#include <vector>

#include "layer/support/sealed.hpp"

namespace shadermend::layer_test {

using Code = std::vector<std::uint32_t>;

// The device's command `name`, by its own type.
#define DEVICE_COMMAND(device, name) \
  reinterpret_cast<PFN_##name>(vkGetDeviceProcAddr(device, #name))

enum class Route : std::uint8_t {
  Module,
  Inline,
  Library,           // Made of modules, linked without optimisation.
  OptimizedLibrary,  // Made of inline code, linked with it.
  ShaderObjects,
  LinkedShaderObjects,
  Deferred,  // Of inline code.
  NvRayTracing,
};
const char* name_of(Route route);
constexpr bool uses_modules(Route route) {
  return route == Route::Module || route == Route::Library || route == Route::NvRayTracing;
}
constexpr bool makes_shader_objects(Route route) {
  return route == Route::ShaderObjects || route == Route::LinkedShaderObjects;
}

struct Source {
  VkShaderStageFlagBits stage;
  Code code;
  const char* entry = "main";
  const void* next = nullptr;  // For the stage's chain; it follows any inline code.
  const VkSpecializationInfo* specialization = nullptr;
};

// The stages, in their running order, decide the kind of pipeline.
struct Recipe {
  std::vector<Source> sources;
  VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT;
  float min_sample_shading = 0;  // 0 leaves sample shading off.
  bool negative_one_to_one = false;
  const void* next = nullptr;  // For the pipeline's chain.
  const VkAllocationCallbacks* allocator = nullptr;
  // Only a real driver needs these.
  VkDescriptorSetLayout set_layout = VK_NULL_HANDLE;
  VkPipelineLayout layout = VK_NULL_HANDLE;
  VkRenderPass render_pass = VK_NULL_HANDLE;
  std::vector<VkDynamicState> dynamic_states;
  // For libraries with independent sets, in place of `layout`.
  VkPipelineLayout pre_rasterization_layout = VK_NULL_HANDLE;
  VkPipelineLayout fragment_layout = VK_NULL_HANDLE;
};
VkPipelineBindPoint bind_point_of(const Recipe& recipe);

// The area that graphics pipelines draw to.
inline constexpr VkRect2D kArea{{0, 0}, {2, 2}};
inline constexpr VkViewport kViewport{0, 0, kArea.extent.width, kArea.extent.height, 0, 1};

// Owns what it creates. After the first call that fails it makes no more.
class Program {
 public:
  Program(VkDevice device, Route route, const Recipe& recipe);
  ~Program();
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  VkResult result() const { return result_; }
  VkDevice device() const { return device_; }
  // Null if it is made of shader objects.
  VkPipeline pipeline() const { return pipelines_.empty() ? VkPipeline{} : pipelines_.back(); }
  const std::vector<VkShaderEXT>& shader_objects() const { return shader_objects_; }
  void destroy_libraries();

 private:
  using Stages = std::vector<VkPipelineShaderStageCreateInfo>;

  Stages make_stages(Sealed& memory, VkShaderStageFlags wanted);
  void keep(VkResult result, VkPipeline pipeline);
  void create_compute();
  void create_graphics(VkGraphicsPipelineLibraryFlagsEXT subset);
  void link_graphics();
  void create_ray_tracing(VkShaderStageFlags wanted, VkPipelineCreateFlags flags);
  void create_nv_ray_tracing();
  void create_shader_objects();

  VkDevice device_;
  Route route_;
  Recipe recipe_;
  VkResult result_ = VK_SUCCESS;
  std::vector<VkShaderModule> modules_;
  std::vector<VkPipeline> pipelines_;
  std::vector<VkShaderEXT> shader_objects_;
};

// These point into their arguments.
VkShaderModuleCreateInfo module_info(const Code& code);
VkPipelineShaderStageCreateInfo stage_info(VkShaderStageFlagBits stage, VkShaderModule module,
                                           const void* next = nullptr);
VkComputePipelineCreateInfo compute_info(VkShaderModule module, const void* stage_next = nullptr);
VkGraphicsPipelineCreateInfo graphics_info(
    Sealed& memory, const Recipe& recipe,
    const std::vector<VkPipelineShaderStageCreateInfo>& stages);

}  // namespace shadermend::layer_test
