// Tells the dump of each pipeline before the driver gets it, and again when the driver returns.
#include <unistd.h>

#include <cstdlib>

#include "commands/table.hpp"
#include "engine/configuration_state.hpp"
#include "engine/pipeline_record.hpp"
#include "pipelines/deferral.hpp"
#include "pipelines/graphics_state.hpp"
#include "pipelines/rewrite.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {
namespace {

using RecordMap = HandleMap<std::uint64_t, const PipelineRecord>;

// A record is worth less than the application's call.
template <class Work>
void unless_out_of_memory(const Device& device, Work work) noexcept {
  try {
    work();
  } catch (const std::bad_alloc&) {
    device.log().warn("out of memory: a pipeline is not in the dump");
  }
}

std::optional<LayoutRecord> layout_of(const Device& device,
                                      std::span<const VkDescriptorSetLayout> sets,
                                      std::span<const VkPushConstantRange> ranges) {
  LayoutRecord layout;
  for (Word set = 0; set < sets.size(); ++set) {
    if (sets[set] == VK_NULL_HANDLE) continue;
    const auto known = device.recorded_sets.find(handle_bits(sets[set]));
    if (!known || !known->layout) return std::nullopt;
    for (const auto& binding : known->layout->bindings)
      layout.bindings.emplace_back(binding).set = set;
  }
  for (const VkPushConstantRange& range : ranges) {
    layout.push_constant_bytes = std::max(layout.push_constant_bytes, range.offset + range.size);
  }
  return layout;
}

StageRecord stage_record(std::uint64_t hash, VkShaderStageFlagBits bit, const char* entry,
                         const VkSpecializationInfo* constants) {
  StageRecord stage{hash, stage_with_bit(bit), entry != nullptr ? entry : ""};
  if (constants == nullptr || constants->pData == nullptr) return stage;
  const std::string_view data(static_cast<const char*>(constants->pData), constants->dataSize);
  for (const auto& each : array_of(constants->pMapEntries, constants->mapEntryCount)) {
    const auto value = SpecializationValue::from(each.constantID, data, each.offset, each.size);
    if (value) stage.constants.push_back(*value);
  }
  return stage;
}

// Nothing for a module identifier, or for another layer's code.
std::optional<std::uint64_t> hash_of_code(const Device& device, const void* code,
                                          std::size_t size) {
  if (code == nullptr || device.physical->instance.upper_layers.own(code)) return std::nullopt;
  return module_hash({static_cast<const Word*>(code), size / sizeof(Word)});
}

PipelineRecord record_from(const Device& device,
                           std::span<const VkPipelineShaderStageCreateInfo> stages,
                           VkPipelineLayout layout) {
  PipelineRecord record;
  for (const VkPipelineShaderStageCreateInfo& stage : stages) {
    std::optional<std::uint64_t> hash;
    if (stage.module != VK_NULL_HANDLE) {
      if (const auto known = device.module_hashes.find(handle_bits(stage.module))) hash = *known;
    } else if (const auto* code = find_in_chain<VkShaderModuleCreateInfo>(
                   stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO)) {
      hash = hash_of_code(device, code->pCode, code->codeSize);
    }
    if (!hash) continue;
    record.stages.push_back(
        stage_record(*hash, stage.stage, stage.pName, stage.pSpecializationInfo));
  }
  if (const auto known = device.recorded_layouts.find(handle_bits(layout))) {
    record.layout = known->layout;
  }
  return record;
}

void add_libraries(const Device& device, std::span<const VkPipeline> libraries,
                   PipelineRecord& record) {
  for (VkPipeline library : libraries) {
    const auto linked = device.recorded_libraries.find(handle_bits(library));
    if (linked)
      record.stages.insert(record.stages.end(), linked->stages.begin(), linked->stages.end());
  }
}

PipelineRecord record_from(const Device& device, const VkComputePipelineCreateInfo& info) {
  if (has_binaries(info.pNext)) return {};
  return record_from(device, {&info.stage, 1}, info.layout);
}

PipelineRecord record_from(const Device& device, const VkRayTracingPipelineCreateInfoKHR& info) {
  if (has_binaries(info.pNext)) return {};
  PipelineRecord record = record_from(device, array_of(info.pStages, info.stageCount), info.layout);
  if (const VkPipelineLibraryCreateInfoKHR* linked = info.pLibraryInfo)
    add_libraries(device, array_of(linked->pLibraries, linked->libraryCount), record);
  return record;
}

PipelineRecord record_from(const Device& device, const VkRayTracingPipelineCreateInfoNV& info) {
  return record_from(device, array_of(info.pStages, info.stageCount), info.layout);
}

PipelineRecord record_from(const Device& device, const VkGraphicsPipelineCreateInfo& info) {
  if (has_binaries(info.pNext)) return {};
  const Subsets subsets = own_subsets(info);
  const bool has_stages = subsets.pre_rasterization || subsets.fragment_shader;
  PipelineRecord record =
      record_from(device, array_of(info.pStages, has_stages ? info.stageCount : 0), info.layout);
  add_libraries(device, linked_libraries(info), record);
  return record;
}

PipelineRecord record_from(const Device& device, const VkShaderCreateInfoEXT& info) {
  if (info.codeType != VK_SHADER_CODE_TYPE_SPIRV_EXT) return {};
  const std::optional<std::uint64_t> hash = hash_of_code(device, info.pCode, info.codeSize);
  if (!hash) return {};
  return {{stage_record(*hash, info.stage, info.pName, info.pSpecializationInfo)},
          layout_of(device, array_of(info.pSetLayouts, info.setLayoutCount),
                    array_of(info.pPushConstantRanges, info.pushConstantRangeCount))};
}

// Any other status may come from a driver's own thread, or from one that reports crashes.
void excuse_pipelines_at_exit(int status, void*) try {
  if (status != 0) return;
  instances.for_each([](Instance& instance) {
    // A forked child has its parent's pipelines too.
    if (instance.process != getpid() || !instance.configuration) return;
    if (auto& dump = instance.configuration->state().dump)
      dump->excuse_other_threads(std::chrono::steady_clock::now());
  });
} catch (const std::bad_alloc&) {
  return;
}

// This comes after the driver was loaded, and so runs before the driver's own destructors.
void watch_for_exit(const Device& device) {
  static constinit std::atomic<bool> is_watching = false;
  if (!is_watching.exchange(true) && on_exit(excuse_pipelines_at_exit, nullptr) != 0)
    device.log().warn("out of memory: the dump may name suspects after a normal exit");
}

template <class Info, class Create>
VkResult create_recorded(const Device& device, std::span<const Info> infos, Create create) {
  auto& dump = device.physical->instance.configuration->state().dump;
  if (!dump) return create();
  watch_for_exit(device);
  std::vector<Path> files;
  unless_out_of_memory(device, [&] {
    files.reserve(infos.size());
    for (const Info& info : infos) {
      const PipelineRecord record = record_from(device, info);
      if (record.stages.empty()) continue;
      Path file = dump->add_pipeline(record);
      if (!file.empty()) files.push_back(std::move(file));
    }
  });
  const VkResult result = create();
  unless_out_of_memory(device, [&] {
    for (const Path& file : files) dump->end_pipeline(file);
  });
  return result;
}

template <class Info>
void record_libraries(Device& device, std::span<const Info> infos, const VkPipeline* pipelines) {
  unless_out_of_memory(device, [&] {
    for (std::size_t at = 0; at < infos.size(); ++at) {
      if (!is_library(infos[at]) || pipelines[at] == VK_NULL_HANDLE) continue;
      device.recorded_libraries.add(
          handle_bits(pipelines[at]),
          std::make_shared<PipelineRecord>(record_from(device, infos[at])));
    }
  });
}

VkResult record_graphics(Device& device, PFN_vkCreateGraphicsPipelines next, VkDevice handle,
                         VkPipelineCache cache, Word count,
                         const VkGraphicsPipelineCreateInfo* infos,
                         const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
  const VkResult result = create_recorded(device, array_of(infos, count), [&] {
    return next(handle, cache, count, infos, allocator, pipelines);
  });
  record_libraries(device, array_of(infos, count), pipelines);
  return result;
}

template <class Info, class Command>
VkResult record_pipelines(const Device& device, Command next, VkDevice handle,
                          VkPipelineCache cache, Word count, const Info* infos,
                          const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
  return create_recorded(device, array_of(infos, count),
                         [&] { return next(handle, cache, count, infos, allocator, pipelines); });
}

// Nothing is deferred, since the driver would then compile after its record is finished.
VkResult record_ray_tracing(Device& device, PFN_vkCreateRayTracingPipelinesKHR next,
                            VkDevice handle, VkDeferredOperationKHR operation,
                            VkPipelineCache cache, Word count,
                            const VkRayTracingPipelineCreateInfoKHR* infos,
                            const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
  const VkResult result = create_recorded(device, array_of(infos, count), [&] {
    return next(handle, VK_NULL_HANDLE, cache, count, infos, allocator, pipelines);
  });
  record_libraries(device, array_of(infos, count), pipelines);
  return not_deferred(operation, result);
}

VkResult record_shaders(const Device& device, PFN_vkCreateShadersEXT next, VkDevice handle,
                        Word count, const VkShaderCreateInfoEXT* infos,
                        const VkAllocationCallbacks* allocator, VkShaderEXT* shaders) {
  return create_recorded(device, array_of(infos, count),
                         [&] { return next(handle, count, infos, allocator, shaders); });
}

VkResult record_set_layout(Device& device, PFN_vkCreateDescriptorSetLayout next, VkDevice handle,
                           const VkDescriptorSetLayoutCreateInfo* info,
                           const VkAllocationCallbacks* allocator, VkDescriptorSetLayout* made) {
  const VkResult result = next(handle, info, allocator, made);
  if (result != VK_SUCCESS) return result;
  unless_out_of_memory(device, [&] {
    LayoutRecord set;
    for (const auto& each : array_of(info->pBindings, info->bindingCount)) {
      set.bindings.push_back({0, each.binding, static_cast<Word>(each.descriptorType),
                              each.descriptorCount, each.stageFlags});
    }
    device.recorded_sets.add(handle_bits(*made),
                             std::make_shared<PipelineRecord>(PipelineRecord{{}, std::move(set)}));
  });
  return result;
}

VkResult record_layout(Device& device, PFN_vkCreatePipelineLayout next, VkDevice handle,
                       const VkPipelineLayoutCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkPipelineLayout* made) {
  const VkResult result = next(handle, info, allocator, made);
  if (result != VK_SUCCESS) return result;
  unless_out_of_memory(device, [&] {
    const auto record = std::make_shared<PipelineRecord>();
    record->layout = layout_of(device, array_of(info->pSetLayouts, info->setLayoutCount),
                               array_of(info->pPushConstantRanges, info->pushConstantRangeCount));
    device.recorded_layouts.add(handle_bits(*made), record);
  });
  return result;
}

template <RecordMap Device::*Map, class Command, class Handle>
void forget_record(Device& device, Command next, VkDevice handle, Handle object,
                   const VkAllocationCallbacks* allocator) {
  (device.*Map).remove(handle_bits(object));
  next(handle, object, allocator);
}

}  // namespace

extern const DeviceHooks pipeline_record_hooks{
    SHADERMEND_HOOK(vkCreateGraphicsPipelines, record_graphics),
    SHADERMEND_HOOK(vkCreateComputePipelines,
                    (record_pipelines<VkComputePipelineCreateInfo, PFN_vkCreateComputePipelines>)),
    SHADERMEND_HOOK(
        vkCreateRayTracingPipelinesNV,
        (record_pipelines<VkRayTracingPipelineCreateInfoNV, PFN_vkCreateRayTracingPipelinesNV>)),
    SHADERMEND_HOOK(vkCreateRayTracingPipelinesKHR, record_ray_tracing),
    SHADERMEND_HOOK(vkCreateShadersEXT, record_shaders),
    SHADERMEND_HOOK(vkCreateDescriptorSetLayout, record_set_layout),
    SHADERMEND_HOOK(vkCreatePipelineLayout, record_layout),
    SHADERMEND_HOOK(vkDestroyDescriptorSetLayout,
                    (forget_record<&Device::recorded_sets, PFN_vkDestroyDescriptorSetLayout,
                                   VkDescriptorSetLayout>)),
    SHADERMEND_HOOK(
        vkDestroyPipelineLayout,
        (forget_record<&Device::recorded_layouts, PFN_vkDestroyPipelineLayout, VkPipelineLayout>)),
    SHADERMEND_HOOK(
        vkDestroyPipeline,
        (forget_record<&Device::recorded_libraries, PFN_vkDestroyPipeline, VkPipeline>)),
};

}  // namespace shadermend::layer
