// Pipelines of every kind. Of their state the mock reads nothing, so tests can make any of it wild.
#include <span>

#include "internal.hpp"

namespace shadermend::mock {
namespace {

using Stages = std::span<const VkPipelineShaderStageCreateInfo>;

const VkPipelineLibraryCreateInfoKHR* libraries_of(const void* info) {
  if (auto* rays = find_in_chain<const VkRayTracingPipelineCreateInfoKHR>(
          info, VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR)) {
    return rays->pLibraryInfo;
  }
  return find_in_chain<const VkPipelineLibraryCreateInfoKHR>(
      info, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
}

bool has_shader_state(const VkGraphicsPipelineCreateInfo& info) {
  if (auto* subset = find_in_chain<const VkGraphicsPipelineLibraryCreateInfoEXT>(
          info.pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT)) {
    return (subset->flags & (VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
                             VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT)) != 0;
  }
  const auto* libraries = libraries_of(&info);
  return (info.flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) == 0 &&
         (libraries == nullptr || libraries->libraryCount == 0);
}

template <class Info>
Stages listed_stages(const void* info) {
  return {static_cast<const Info*>(info)->pStages, static_cast<const Info*>(info)->stageCount};
}

Stages stages_of(const void* info) {
  switch (static_cast<const VkBaseInStructure*>(info)->sType) {
    case VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO:
      return {&static_cast<const VkComputePipelineCreateInfo*>(info)->stage, 1};
    case VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR:
      return listed_stages<VkRayTracingPipelineCreateInfoKHR>(info);
    case VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_NV:
      return listed_stages<VkRayTracingPipelineCreateInfoNV>(info);
    default:
      if (!has_shader_state(*static_cast<const VkGraphicsPipelineCreateInfo*>(info))) return {};
      return listed_stages<VkGraphicsPipelineCreateInfo>(info);
  }
}

VkResult read_code(VkDevice device, const VkPipelineShaderStageCreateInfo& stage, Code& code) {
  const auto* in_line = find_in_chain<const VkShaderModuleCreateInfo>(
      stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
  const auto* identifier = find_in_chain<const VkPipelineShaderStageModuleIdentifierCreateInfoEXT>(
      stage.pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT);
  if (identifier != nullptr && identifier->identifierSize != 0) {
    if (stage.module != VK_NULL_HANDLE || in_line != nullptr) complain("an identifier beside code");
    std::uint64_t digest = 0;
    std::memcpy(&digest, identifier->pIdentifier, sizeof digest);
    const auto cached = recall(digest);
    if (!cached) return VK_PIPELINE_COMPILE_REQUIRED;
    code = cached->front().code;
  } else if (stage.module == VK_NULL_HANDLE && in_line != nullptr) {
    code = code_of(in_line->pCode, in_line->codeSize);
  } else if (const Object* module = find_object(device, Kind::Module, handle_of(stage.module))) {
    code = module->shaders.front().code;
  } else {
    return VK_ERROR_UNKNOWN;
  }
  return VK_SUCCESS;
}

VkResult create_pipeline(VkDevice device, const void* info, const VkAllocationCallbacks* allocator,
                         VkPipeline* out) {
  Object pipeline{Kind::Pipeline};
  if (!read_binaries(device, info, pipeline.shaders)) {
    if (const VkResult result = read_stages(device, info, pipeline.shaders)) return result;
    for (const Shader& shader : pipeline.shaders) {
      if (const VkResult result = compile(shader)) return result;
    }
    remember(pipeline.shaders);
  }
  const auto* libraries = libraries_of(info);
  for (std::uint32_t i = 0; libraries != nullptr && i < libraries->libraryCount; ++i) {
    const Object* part = find_object(device, Kind::Pipeline, handle_of(libraries->pLibraries[i]));
    if (part == nullptr) return VK_ERROR_UNKNOWN;
    pipeline.shaders.insert(pipeline.shaders.end(), part->shaders.begin(), part->shaders.end());
  }
  if (behaviour().on_link) {
    if (const VkResult result = behaviour().on_link(info, pipeline.shaders)) return result;
  }
  return create_object(device, std::move(pipeline), allocator, out);
}

// Failed entries are null and the rest are made, unless the one that fails asks for an early
// return.
template <class Info>
VkResult create_batch(VkDevice device, std::uint32_t count, const Info* infos,
                      const VkAllocationCallbacks* allocator, VkPipeline* out) {
  std::fill_n(out, count, VkPipeline{});
  VkResult worst = VK_SUCCESS;
  for (std::uint32_t i = 0; i < count; ++i) {
    if ((infos[i].flags & VK_PIPELINE_CREATE_DERIVATIVE_BIT) != 0 &&
        infos[i].basePipelineIndex >= static_cast<std::int32_t>(i)) {
      complain("basePipelineIndex names no earlier entry of the batch");
    }
    const VkResult result = create_pipeline(device, &infos[i], allocator, &out[i]);
    if (result == VK_SUCCESS) continue;
    if (worst >= 0) worst = result;
    if ((infos[i].flags & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT) != 0) break;
  }
  return worst;
}

#define BATCH_COMMAND(name, Info)                                                                \
  VKAPI_ATTR VkResult VKAPI_CALL name(VkDevice device, VkPipelineCache, std::uint32_t count,     \
                                      const Info* infos, const VkAllocationCallbacks* allocator, \
                                      VkPipeline* out) {                                         \
    record({"vk" #name, infos, nullptr, chain_of(infos->pNext)});                                \
    return create_batch(device, count, infos, allocator, out);                                   \
  }
BATCH_COMMAND(CreateComputePipelines, VkComputePipelineCreateInfo)
BATCH_COMMAND(CreateGraphicsPipelines, VkGraphicsPipelineCreateInfo)
BATCH_COMMAND(CreateRayTracingPipelinesNV, VkRayTracingPipelineCreateInfoNV)

// With an operation it reads its arguments only when that is joined, as the specification allows.
VKAPI_ATTR VkResult VKAPI_CALL
CreateRayTracingPipelinesKHR(VkDevice device, VkDeferredOperationKHR operation, VkPipelineCache,
                             std::uint32_t count, const VkRayTracingPipelineCreateInfoKHR* infos,
                             const VkAllocationCallbacks* allocator, VkPipeline* out) {
  record({"vkCreateRayTracingPipelinesKHR", infos, nullptr, chain_of(infos->pNext)});
  const auto work = [=] { return create_batch(device, count, infos, allocator, out); };
  if (operation == VK_NULL_HANDLE) return work();
  Object* object = find_object(device, Kind::Operation, handle_of(operation));
  if (object == nullptr) return VK_ERROR_UNKNOWN;
  object->deferred_work = work;
  return VK_OPERATION_DEFERRED_KHR;
}

VKAPI_ATTR void VKAPI_CALL DestroyPipeline(VkDevice device, VkPipeline pipeline,
                                           const VkAllocationCallbacks* allocator) {
  destroy_object(device, Kind::Pipeline, handle_of(pipeline), allocator);
  enter("vkDestroyPipeline");
}

}  // namespace

Shader describe_shader(VkShaderStageFlagBits stage, const char* entry, VkFlags flags,
                       const void* next, const VkSpecializationInfo* specialization) {
  Shader shader{.stage = stage, .entry = entry, .chain = chain_of(next), .flags = flags};
  if (auto* size = find_in_chain<const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(
          next, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO)) {
    shader.subgroup_size = size->requiredSubgroupSize;
  }
  if (specialization != nullptr) {
    const auto* data = static_cast<const char*>(specialization->pData);
    shader.specialization.assign(data, data + specialization->dataSize);
  }
  return shader;
}

VkResult compile(const Shader& shader) {
  const VkResult result = behaviour().on_compile ? behaviour().on_compile(shader) : VK_SUCCESS;
  if (result == VK_SUCCESS) remember({shader});
  return result;
}

VkResult read_stages(VkDevice device, const void* info, std::vector<Shader>& shaders) {
  const Stages own = stages_of(info);
  std::vector stages(own.begin(), own.end());
  const auto* groups = find_in_chain<const VkGraphicsPipelineShaderGroupsCreateInfoNV>(
      info, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_SHADER_GROUPS_CREATE_INFO_NV);
  for (std::uint32_t i = 0; groups != nullptr && i < groups->groupCount; ++i) {
    const Stages more = listed_stages<VkGraphicsShaderGroupCreateInfoNV>(&groups->pGroups[i]);
    stages.insert(stages.end(), more.begin(), more.end());
  }
  for (const VkPipelineShaderStageCreateInfo& stage : stages) {
    shaders.push_back(describe_shader(stage.stage, stage.pName, stage.flags, stage.pNext,
                                      stage.pSpecializationInfo));
    if (const VkResult result = read_code(device, stage, shaders.back().code)) return result;
  }
  return VK_SUCCESS;
}

Commands pipeline_commands() {
  return {
      MOCK_COMMAND(CreateComputePipelines),
      MOCK_COMMAND(CreateGraphicsPipelines),
      MOCK_COMMAND(CreateRayTracingPipelinesKHR, "VK_KHR_ray_tracing_pipeline"),
      MOCK_COMMAND(CreateRayTracingPipelinesNV, "VK_NV_ray_tracing"),
      MOCK_COMMAND(DestroyPipeline),
  };
}

}  // namespace shadermend::mock
