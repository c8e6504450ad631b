#include "layer/support/routes.hpp"

#include <stdexcept>

namespace shadermend::layer_test {
namespace {

constexpr VkGraphicsPipelineLibraryFlagsEXT kWholePipeline = 0;
constexpr VkGraphicsPipelineLibraryFlagsEXT kVertexInput =
    VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT;
constexpr VkGraphicsPipelineLibraryFlagsEXT kPreRasterization =
    VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT;
constexpr VkGraphicsPipelineLibraryFlagsEXT kFragmentShader =
    VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
constexpr VkGraphicsPipelineLibraryFlagsEXT kFragmentOutput =
    VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT;

VkShaderStageFlags stages_in(VkGraphicsPipelineLibraryFlagsEXT subset) {
  switch (subset) {
    case kWholePipeline: return VK_SHADER_STAGE_ALL;
    case kPreRasterization: return ~VkShaderStageFlags{VK_SHADER_STAGE_FRAGMENT_BIT};
    case kFragmentShader: return VK_SHADER_STAGE_FRAGMENT_BIT;
    default: return 0;
  }
}

bool has_mesh(const Recipe& recipe) {
  return (recipe.sources[0].stage &
          (VK_SHADER_STAGE_TASK_BIT_EXT | VK_SHADER_STAGE_MESH_BIT_EXT)) != 0;
}

template <class T>
std::uint32_t count_of(const std::vector<T>& items) {
  return static_cast<std::uint32_t>(items.size());
}

// Each stage is a group of its own.
template <class Group>
std::vector<Group> general_groups(VkStructureType type, std::uint32_t count) {
  std::vector<Group> groups;
  for (std::uint32_t i = 0; i < count; ++i) {
    groups.push_back({type, nullptr, VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR, i,
                      VK_SHADER_UNUSED_KHR, VK_SHADER_UNUSED_KHR, VK_SHADER_UNUSED_KHR});
  }
  return groups;
}

VkResult create_deferred(VkDevice device, const VkRayTracingPipelineCreateInfoKHR* info,
                         const VkAllocationCallbacks* allocator, VkPipeline* pipeline) {
  VkDeferredOperationKHR operation{};
  VkResult result =
      DEVICE_COMMAND(device, vkCreateDeferredOperationKHR)(device, nullptr, &operation);
  if (result != VK_SUCCESS) return result;
  result = DEVICE_COMMAND(device, vkCreateRayTracingPipelinesKHR)(device, operation, VK_NULL_HANDLE,
                                                                  1, info, allocator, pipeline);
  if (result == VK_OPERATION_DEFERRED_KHR) {
    while (DEVICE_COMMAND(device, vkDeferredOperationJoinKHR)(device, operation) ==
           VK_THREAD_IDLE_KHR) {
    }
    result = DEVICE_COMMAND(device, vkGetDeferredOperationResultKHR)(device, operation);
  }
  DEVICE_COMMAND(device, vkDestroyDeferredOperationKHR)(device, operation, nullptr);
  return result == VK_OPERATION_NOT_DEFERRED_KHR ? VK_SUCCESS : result;
}

}  // namespace

const char* name_of(Route route) {
  constexpr const char* kNames[] = {"Module",           "Inline",        "Library",
                                    "OptimizedLibrary", "ShaderObjects", "LinkedShaderObjects",
                                    "Deferred",         "NvRayTracing"};
  return kNames[static_cast<std::size_t>(route)];
}

VkPipelineBindPoint bind_point_of(const Recipe& recipe) {
  switch (recipe.sources[0].stage) {
    case VK_SHADER_STAGE_COMPUTE_BIT: return VK_PIPELINE_BIND_POINT_COMPUTE;
    case VK_SHADER_STAGE_RAYGEN_BIT_KHR: return VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR;
    default: return VK_PIPELINE_BIND_POINT_GRAPHICS;
  }
}

VkShaderModuleCreateInfo module_info(const Code& code) {
  return {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size() * 4, code.data()};
}

VkPipelineShaderStageCreateInfo stage_info(VkShaderStageFlagBits stage, VkShaderModule module,
                                           const void* next) {
  return {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, next, 0, stage, module, "main"};
}

VkComputePipelineCreateInfo compute_info(VkShaderModule module, const void* stage_next) {
  return {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
          .stage = stage_info(VK_SHADER_STAGE_COMPUTE_BIT, module, stage_next)};
}

VkGraphicsPipelineCreateInfo graphics_info(
    Sealed& memory, const Recipe& recipe,
    const std::vector<VkPipelineShaderStageCreateInfo>& stages) {
  const auto* depth_range = memory.put(VkPipelineViewportDepthClipControlCreateInfoEXT{
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_DEPTH_CLIP_CONTROL_CREATE_INFO_EXT, nullptr, VK_TRUE});
  return {
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
      .pNext = recipe.next,
      .stageCount = count_of(stages),
      .pStages = stages.empty() ? nullptr : memory.put(stages),
      .pVertexInputState = memory.put(VkPipelineVertexInputStateCreateInfo{
          VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO}),
      .pInputAssemblyState = memory.put(VkPipelineInputAssemblyStateCreateInfo{
          .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
          .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST}),
      .pViewportState = memory.put(
          VkPipelineViewportStateCreateInfo{VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                                            recipe.negative_one_to_one ? depth_range : nullptr, 0,
                                            1, memory.put(kViewport), 1, memory.put(kArea)}),
      .pRasterizationState = memory.put(VkPipelineRasterizationStateCreateInfo{
          .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1}),
      .pMultisampleState = memory.put(VkPipelineMultisampleStateCreateInfo{
          VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, nullptr, 0, recipe.samples,
          recipe.min_sample_shading > 0, recipe.min_sample_shading}),
      .pDepthStencilState = memory.put(VkPipelineDepthStencilStateCreateInfo{
          VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO}),
      .pDynamicState =
          recipe.dynamic_states.empty()
              ? nullptr
              : memory.put(VkPipelineDynamicStateCreateInfo{
                    VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0,
                    count_of(recipe.dynamic_states), memory.put(recipe.dynamic_states)}),
      .layout = recipe.layout,
      .renderPass = recipe.render_pass,
  };
}

Program::Program(VkDevice device, Route route, const Recipe& recipe)
    : device_(device), route_(route), recipe_(recipe) {
  const bool libraries = route == Route::Library || route == Route::OptimizedLibrary;
  const VkPipelineBindPoint kind = bind_point_of(recipe);
  if (makes_shader_objects(route)) {
    create_shader_objects();
  } else if (route == Route::NvRayTracing) {
    create_nv_ray_tracing();
  } else if (kind == VK_PIPELINE_BIND_POINT_COMPUTE) {
    create_compute();
  } else if (kind == VK_PIPELINE_BIND_POINT_GRAPHICS) {
    libraries ? link_graphics() : create_graphics(kWholePipeline);
  } else if (libraries) {
    create_ray_tracing(VK_SHADER_STAGE_CALLABLE_BIT_KHR, VK_PIPELINE_CREATE_LIBRARY_BIT_KHR);
    create_ray_tracing(VK_SHADER_STAGE_RAYGEN_BIT_KHR, 0);
  } else {
    create_ray_tracing(VK_SHADER_STAGE_ALL, 0);
  }
}

Program::~Program() {
  for (VkShaderEXT shader : shader_objects_) {
    DEVICE_COMMAND(device_, vkDestroyShaderEXT)(device_, shader, recipe_.allocator);
  }
  for (; !pipelines_.empty(); pipelines_.pop_back()) {
    vkDestroyPipeline(device_, pipelines_.back(), recipe_.allocator);
  }
}

void Program::destroy_libraries() {
  for (; pipelines_.size() > 1; pipelines_.erase(pipelines_.begin())) {
    vkDestroyPipeline(device_, pipelines_.front(), recipe_.allocator);
  }
}

Program::Stages Program::make_stages(Sealed& memory, VkShaderStageFlags wanted) {
  Stages stages;
  for (const Source& source : recipe_.sources) {
    if ((source.stage & wanted) == 0 || result_ != VK_SUCCESS) continue;
    auto stage = stage_info(source.stage, VK_NULL_HANDLE, source.next);
    stage.pName = memory.put_text(source.entry);
    stage.pSpecializationInfo = source.specialization;
    VkShaderModuleCreateInfo info = module_info(source.code);
    if (!uses_modules(route_)) {
      info.pNext = source.next;
      info.pCode = memory.put(source.code);
      stage.pNext = memory.put(info);
    } else {
      Sealed module_memory;
      info.pCode = module_memory.put(source.code);
      result_ =
          vkCreateShaderModule(device_, module_memory.seal(info), recipe_.allocator, &stage.module);
      if (result_ == VK_SUCCESS) modules_.push_back(stage.module);
    }
    stages.push_back(stage);
  }
  return stages;
}

// Modules go as soon as their pipeline or library is there, as the specification allows.
void Program::keep(VkResult result, VkPipeline pipeline) {
  result_ = result;
  if (pipeline != VK_NULL_HANDLE) pipelines_.push_back(pipeline);
  for (VkShaderModule module : modules_) vkDestroyShaderModule(device_, module, recipe_.allocator);
  modules_.clear();
}

void Program::create_compute() {
  Sealed memory;
  const Stages stages = make_stages(memory, VK_SHADER_STAGE_ALL);
  const auto* info = memory.seal(VkComputePipelineCreateInfo{
      VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, recipe_.next, 0, stages[0], recipe_.layout});
  VkPipeline made{};
  if (result_ == VK_SUCCESS) {
    result_ = vkCreateComputePipelines(device_, VK_NULL_HANDLE, 1, info, recipe_.allocator, &made);
  }
  keep(result_, made);
}

void Program::create_graphics(VkGraphicsPipelineLibraryFlagsEXT subset) {
  Sealed memory;
  auto info = graphics_info(memory, recipe_, make_stages(memory, stages_in(subset)));
  if (subset != kWholePipeline) {
    info.pNext = memory.put(VkGraphicsPipelineLibraryCreateInfoEXT{
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
        const_cast<void*>(recipe_.next), subset});
    info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
  }
  if (recipe_.fragment_layout != VK_NULL_HANDLE) {
    info.layout = subset == kPreRasterization ? recipe_.pre_rasterization_layout
                  : subset == kFragmentShader ? recipe_.fragment_layout
                                              : VK_NULL_HANDLE;
  }
  if (route_ == Route::OptimizedLibrary) {
    info.flags |= VK_PIPELINE_CREATE_RETAIN_LINK_TIME_OPTIMIZATION_INFO_BIT_EXT;
  }
  VkPipeline made{};
  if (result_ == VK_SUCCESS) {
    result_ = vkCreateGraphicsPipelines(device_, VK_NULL_HANDLE, 1, memory.seal(info),
                                        recipe_.allocator, &made);
  }
  keep(result_, made);
}

void Program::link_graphics() {
  if (!has_mesh(recipe_)) create_graphics(kVertexInput);
  for (const auto subset : {kPreRasterization, kFragmentShader, kFragmentOutput}) {
    create_graphics(subset);
  }
  if (result_ != VK_SUCCESS) return;
  Sealed memory;
  VkGraphicsPipelineCreateInfo info{VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO};
  info.pNext = memory.put(
      VkPipelineLibraryCreateInfoKHR{VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, nullptr,
                                     count_of(pipelines_), memory.put(pipelines_)});
  info.layout = recipe_.layout;
  info.renderPass = recipe_.render_pass;
  if (route_ == Route::OptimizedLibrary) {
    info.flags = VK_PIPELINE_CREATE_LINK_TIME_OPTIMIZATION_BIT_EXT;
  }
  VkPipeline made{};
  result_ = vkCreateGraphicsPipelines(device_, VK_NULL_HANDLE, 1, memory.seal(info),
                                      recipe_.allocator, &made);
  keep(result_, made);
}

// Links the pipelines made so far, as libraries.
void Program::create_ray_tracing(VkShaderStageFlags wanted, VkPipelineCreateFlags flags) {
  Sealed memory;
  const Stages stages = make_stages(memory, wanted);
  const auto* info = memory.seal(VkRayTracingPipelineCreateInfoKHR{
      .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
      .pNext = recipe_.next,
      .flags = flags,
      .stageCount = count_of(stages),
      .pStages = memory.put(stages),
      .groupCount = count_of(stages),
      .pGroups = memory.put(general_groups<VkRayTracingShaderGroupCreateInfoKHR>(
          VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR, count_of(stages))),
      .maxPipelineRayRecursionDepth = 1,
      .pLibraryInfo = memory.put(
          VkPipelineLibraryCreateInfoKHR{VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR,
                                         nullptr, count_of(pipelines_), memory.put(pipelines_)}),
      .pLibraryInterface = memory.put(VkRayTracingPipelineInterfaceCreateInfoKHR{
          VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_INTERFACE_CREATE_INFO_KHR, nullptr, 16, 16}),
      .layout = recipe_.layout});
  VkPipeline made{};
  if (result_ == VK_SUCCESS && route_ == Route::Deferred) {
    result_ = create_deferred(device_, info, recipe_.allocator, &made);
  } else if (result_ == VK_SUCCESS) {
    result_ = DEVICE_COMMAND(device_, vkCreateRayTracingPipelinesKHR)(
        device_, VK_NULL_HANDLE, VK_NULL_HANDLE, 1, info, recipe_.allocator, &made);
  }
  keep(result_, made);
}

void Program::create_nv_ray_tracing() {
  Sealed memory;
  const Stages stages = make_stages(memory, VK_SHADER_STAGE_ALL);
  const auto* info = memory.seal(VkRayTracingPipelineCreateInfoNV{
      VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_NV, recipe_.next, 0, count_of(stages),
      memory.put(stages), count_of(stages),
      memory.put(general_groups<VkRayTracingShaderGroupCreateInfoNV>(
          VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_NV, count_of(stages)))});
  VkPipeline made{};
  if (result_ == VK_SUCCESS) {
    result_ = DEVICE_COMMAND(device_, vkCreateRayTracingPipelinesNV)(
        device_, VK_NULL_HANDLE, 1, info, recipe_.allocator, &made);
  }
  keep(result_, made);
}

void Program::create_shader_objects() {
  const bool linked = route_ == Route::LinkedShaderObjects;
  const std::vector<Source>& sources = recipe_.sources;
  Sealed memory;
  std::vector<VkShaderCreateInfoEXT> infos;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    infos.push_back({
        .sType = VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
        .pNext = sources[i].next,
        .flags = linked ? VkShaderCreateFlagsEXT{VK_SHADER_CREATE_LINK_STAGE_BIT_EXT} : 0,
        .stage = sources[i].stage,
        .nextStage = i + 1 < sources.size() ? VkShaderStageFlags{sources[i + 1].stage} : 0,
        .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
        .codeSize = sources[i].code.size() * 4,
        .pCode = memory.put(sources[i].code),
        .pName = memory.put_text(sources[i].entry),
        .setLayoutCount = recipe_.set_layout == VK_NULL_HANDLE ? 0U : 1U,
        .pSetLayouts = memory.put(recipe_.set_layout),
        .pSpecializationInfo = sources[i].specialization,
    });
  }
  const VkShaderCreateInfoEXT* sealed = memory.seal(infos);
  const std::uint32_t batch = linked ? count_of(infos) : 1;
  shader_objects_.resize(infos.size());
  for (std::size_t i = 0; i < infos.size() && result_ == VK_SUCCESS; i += batch) {
    result_ = DEVICE_COMMAND(device_, vkCreateShadersEXT)(device_, batch, sealed + i,
                                                          recipe_.allocator, &shader_objects_[i]);
  }
}

}  // namespace shadermend::layer_test
