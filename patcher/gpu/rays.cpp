#include "gpu/rays.hpp"

#include <algorithm>

namespace shadermend::gpu {
namespace {

// The most that Vulkan lets a driver ask of a table, a structure or its scratch memory.
constexpr std::size_t kRayAlignment = 256;

struct Region {
  VkBuffer buffer;
  VkDeviceSize offset;
  VkDeviceAddress address;
};

// `data` may be null.
Region aligned_region(Submission& submission, const void* data, VkDeviceSize size,
                      VkBufferUsageFlags usage) {
  const Bytes zeros(static_cast<std::size_t>(size) + kRayAlignment);
  const MappedBuffer made = submission.buffer(zeros.data(), zeros.size(),
                                              usage | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
  const VkBufferDeviceAddressInfo of_buffer{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                            made.handle};
  const VkDeviceAddress start =
      submission.vk.GetBufferDeviceAddress(submission.state().device, &of_buffer);
  const VkDeviceSize offset = -start % kRayAlignment;
  if (data != nullptr) {
    std::memcpy(static_cast<char*>(made.data) + offset, data, static_cast<std::size_t>(size));
  }
  return {made.handle, offset, start + offset};
}

template <class T>
VkDeviceOrHostAddressConstKHR build_input(Submission& submission, const T& value) {
  return {aligned_region(submission, &value, sizeof value,
                         VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR)
              .address};
}

// A structure of one primitive.
VkDeviceAddress build_structure(Submission& submission, VkAccelerationStructureTypeKHR level,
                                VkGeometryTypeKHR type,
                                const VkAccelerationStructureGeometryDataKHR& data) {
  const Commands& vk = submission.vk;
  VkDevice device = submission.state().device;
  const VkAccelerationStructureGeometryKHR geometry{
      VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR, nullptr, type, data};
  VkAccelerationStructureBuildGeometryInfoKHR info{
      .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
      .type = level,
      .geometryCount = 1,
      .pGeometries = &geometry};
  const VkAccelerationStructureBuildRangeInfoKHR range{.primitiveCount = 1};
  VkAccelerationStructureBuildSizesInfoKHR sizes{
      VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
  vk.GetAccelerationStructureBuildSizesKHR(device, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR,
                                           &info, &range.primitiveCount, &sizes);

  const Region storage = aligned_region(submission, nullptr, sizes.accelerationStructureSize,
                                        VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR);
  info.dstAccelerationStructure = submission.make<VkAccelerationStructureKHR>(
      vk.CreateAccelerationStructureKHR, vk.DestroyAccelerationStructureKHR,
      VkAccelerationStructureCreateInfoKHR{
          .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
          .buffer = storage.buffer,
          .size = sizes.accelerationStructureSize,
          .type = level});
  info.scratchData.deviceAddress = aligned_region(submission, nullptr, sizes.buildScratchSize,
                                                  VK_BUFFER_USAGE_STORAGE_BUFFER_BIT)
                                       .address;
  const auto* ranges = &range;
  vk.CmdBuildAccelerationStructuresKHR(submission.commands, 1, &info, &ranges);
  submission.barrier();

  const VkAccelerationStructureDeviceAddressInfoKHR built{
      VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, nullptr,
      info.dstAccelerationStructure};
  return vk.GetAccelerationStructureDeviceAddressKHR(device, &built);
}

}  // namespace

RayPipeline::RayPipeline(Submission& submission,
                         std::span<const VkPipelineShaderStageCreateInfo> stages,
                         VkPipelineLayout layout)
    : submission_(submission) {
  constexpr Word kNone = VK_SHADER_UNUSED_KHR;
  const auto index_of = [&](VkShaderStageFlagBits bit) {
    const auto found = std::ranges::find(stages, bit, &VkPipelineShaderStageCreateInfo::stage);
    return found == stages.end() ? kNone : static_cast<Word>(found - stages.begin());
  };
  std::vector<VkRayTracingShaderGroupCreateInfoKHR> groups;
  std::vector<std::size_t> tables;
  const auto add_group = [&](std::size_t table, VkRayTracingShaderGroupTypeKHR type,
                             std::array<Word, 4> shaders) {
    if (std::ranges::count(shaders, kNone) == std::ssize(shaders)) return;
    groups.push_back({VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR, nullptr, type,
                      shaders[0], shaders[1], shaders[2], shaders[3]});
    tables.push_back(table);
  };
  constexpr auto kGeneral = VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR;
  const Word intersection = index_of(VK_SHADER_STAGE_INTERSECTION_BIT_KHR);
  add_group(0, kGeneral, {index_of(VK_SHADER_STAGE_RAYGEN_BIT_KHR), kNone, kNone, kNone});
  add_group(1, kGeneral, {index_of(VK_SHADER_STAGE_MISS_BIT_KHR), kNone, kNone, kNone});
  add_group(2,
            intersection == kNone ? VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR
                                  : VK_RAY_TRACING_SHADER_GROUP_TYPE_PROCEDURAL_HIT_GROUP_KHR,
            {kNone, index_of(VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR),
             index_of(VK_SHADER_STAGE_ANY_HIT_BIT_KHR), intersection});
  add_group(3, kGeneral, {index_of(VK_SHADER_STAGE_CALLABLE_BIT_KHR), kNone, kNone, kNone});

  VkPipeline pipeline = VK_NULL_HANDLE;
  submission.bind_new_pipeline(
      VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR,
      [&](VkDevice device, VkPipelineCache cache, Word count, const auto* infos,
          const VkAllocationCallbacks* allocator, VkPipeline* made) {
        const VkResult result = submission.vk.CreateRayTracingPipelinesKHR(
            device, VK_NULL_HANDLE, cache, count, infos, allocator, made);
        pipeline = *made;
        return result;
      },
      VkRayTracingPipelineCreateInfoKHR{
          .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
          .stageCount = static_cast<Word>(stages.size()),
          .pStages = stages.data(),
          .groupCount = size_of(groups),
          .pGroups = groups.data(),
          .maxPipelineRayRecursionDepth = 1,
          .layout = layout});
  const auto regions = group_regions(submission, pipeline, size_of(groups));
  for (std::size_t group = 0; group < groups.size(); ++group) {
    regions_.at(tables[group]) = regions[group];
  }
}

void RayPipeline::trace(Word rays) const {
  const auto& [generation, miss, hit, callable] = regions_;
  submission_.vk.CmdTraceRaysKHR(submission_.commands, &generation, &miss, &hit, &callable, rays, 1,
                                 1);
}

std::vector<VkStridedDeviceAddressRegionKHR> group_regions(Submission& submission,
                                                           VkPipeline pipeline, Word groups) {
  VkPhysicalDeviceRayTracingPipelinePropertiesKHR limits{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_PROPERTIES_KHR};
  submission.state().query(limits);
  std::vector<VkStridedDeviceAddressRegionKHR> regions;
  for (Word group = 0; group < groups; ++group) {
    Bytes handle(limits.shaderGroupHandleSize);
    check(submission.vk.GetRayTracingShaderGroupHandlesKHR(submission.state().device, pipeline,
                                                           group, 1, handle.size(), handle.data()),
          "vkGetRayTracingShaderGroupHandlesKHR");
    regions.push_back({aligned_region(submission, handle.data(), handle.size(),
                                      VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR)
                           .address,
                       handle.size(), handle.size()});
  }
  return regions;
}

VkDeviceAddress scene_of(Submission& submission, const VkAabbPositionsKHR& box,
                         const std::array<float, 3>& shift) {
  const VkAccelerationStructureInstanceKHR instance{
      .transform = {{{1, 0, 0, shift[0]}, {0, 1, 0, shift[1]}, {0, 0, 1, shift[2]}}},
      .mask = 0xFF,
      .accelerationStructureReference = build_structure(
          submission, VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR, VK_GEOMETRY_TYPE_AABBS_KHR,
          {.aabbs = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_AABBS_DATA_KHR, nullptr,
                     build_input(submission, box), sizeof box}})};
  return build_structure(
      submission, VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR, VK_GEOMETRY_TYPE_INSTANCES_KHR,
      {.instances = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR, nullptr,
                     VK_FALSE, build_input(submission, instance)}});
}

}  // namespace shadermend::gpu
