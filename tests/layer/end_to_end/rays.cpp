#include "layer/end_to_end/rays.hpp"

#include <bit>

namespace shadermend::layer_test {
namespace {

// The most that Vulkan lets a driver ask of a table, a structure or its scratch memory.
constexpr VkDeviceSize kAlignment = 256;

struct Region {
  VkBuffer buffer;
  VkDeviceSize offset;
  VkDeviceAddress address;
};

Region allocate(Session& session, VkDeviceSize size, VkBufferUsageFlags usage) {
  VkDevice device = session.device();
  const auto buffer = session.submission().make<VkBuffer>(
      vkCreateBuffer, vkDestroyBuffer,
      VkBufferCreateInfo{.sType = TYPE(BUFFER_CREATE_INFO),
                         .size = size + kAlignment,
                         .usage = usage | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                                  VK_BUFFER_USAGE_TRANSFER_DST_BIT});
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device, buffer, &needs);
  const VkMemoryAllocateFlagsInfo addressable{TYPE(MEMORY_ALLOCATE_FLAGS_INFO), nullptr,
                                              VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const VkMemoryAllocateInfo allocation{TYPE(MEMORY_ALLOCATE_INFO), &addressable, needs.size,
                                        static_cast<Word>(std::countr_zero(needs.memoryTypeBits))};
  const auto memory =
      session.submission().make<VkDeviceMemory>(vkAllocateMemory, vkFreeMemory, allocation);
  gpu::check(vkBindBufferMemory(device, buffer, memory, 0), "vkBindBufferMemory");
  const VkBufferDeviceAddressInfo of_buffer{TYPE(BUFFER_DEVICE_ADDRESS_INFO), nullptr, buffer};
  const VkDeviceAddress start = vkGetBufferDeviceAddress(device, &of_buffer);
  const VkDeviceSize offset = -start % kAlignment;
  return {buffer, offset, start + offset};
}

VkDeviceAddress upload(Session& session, const void* data, std::size_t size,
                       VkBufferUsageFlags usage) {
  const Region region = allocate(session, size, usage);
  vkCmdUpdateBuffer(session.submission().commands, region.buffer, region.offset, size, data);
  session.submission().barrier();
  return region.address;
}

template <class T>
VkDeviceOrHostAddressConstKHR build_input(Session& session, const T& value) {
  return {upload(session, &value, sizeof value,
                 VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR)};
}

// A structure of one primitive.
VkDeviceAddress build(Session& session, VkAccelerationStructureTypeKHR level,
                      VkGeometryTypeKHR type, const VkAccelerationStructureGeometryDataKHR& data) {
  VkDevice device = session.device();
  const VkAccelerationStructureGeometryKHR geometry{TYPE(ACCELERATION_STRUCTURE_GEOMETRY_KHR),
                                                    nullptr, type, data};
  VkAccelerationStructureBuildGeometryInfoKHR info{
      .sType = TYPE(ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR),
      .type = level,
      .geometryCount = 1,
      .pGeometries = &geometry};
  const VkAccelerationStructureBuildRangeInfoKHR range{.primitiveCount = 1};
  VkAccelerationStructureBuildSizesInfoKHR sizes{TYPE(ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR)};
  const auto measure = DEVICE_COMMAND(device, vkGetAccelerationStructureBuildSizesKHR);
  measure(device, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &info, &range.primitiveCount,
          &sizes);

  const Region storage = allocate(session, sizes.accelerationStructureSize,
                                  VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR);
  info.dstAccelerationStructure = session.submission().make<VkAccelerationStructureKHR>(
      DEVICE_COMMAND(device, vkCreateAccelerationStructureKHR),
      DEVICE_COMMAND(device, vkDestroyAccelerationStructureKHR),
      VkAccelerationStructureCreateInfoKHR{.sType = TYPE(ACCELERATION_STRUCTURE_CREATE_INFO_KHR),
                                           .buffer = storage.buffer,
                                           .size = sizes.accelerationStructureSize,
                                           .type = level});
  info.scratchData.deviceAddress =
      allocate(session, sizes.buildScratchSize, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT).address;
  const auto* ranges = &range;
  const auto record = DEVICE_COMMAND(device, vkCmdBuildAccelerationStructuresKHR);
  record(session.submission().commands, 1, &info, &ranges);
  session.submission().barrier();

  const VkAccelerationStructureDeviceAddressInfoKHR built{
      TYPE(ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR), nullptr, info.dstAccelerationStructure};
  return DEVICE_COMMAND(device, vkGetAccelerationStructureDeviceAddressKHR)(device, &built);
}

}  // namespace

std::vector<VkStridedDeviceAddressRegionKHR> group_regions(Session& session, VkPipeline pipeline,
                                                           Word groups) {
  const auto limits =
      session.instance().properties<VkPhysicalDeviceRayTracingPipelinePropertiesKHR>(
          TYPE(PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_PROPERTIES_KHR));
  const auto get_handles = DEVICE_COMMAND(session.device(), vkGetRayTracingShaderGroupHandlesKHR);
  std::vector<VkStridedDeviceAddressRegionKHR> regions;
  for (Word group = 0; group < groups; ++group) {
    std::vector<char> handle(limits.shaderGroupHandleSize);
    gpu::check(get_handles(session.device(), pipeline, group, 1, handle.size(), handle.data()),
               "vkGetRayTracingShaderGroupHandlesKHR");
    regions.push_back({upload(session, handle.data(), handle.size(),
                              VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR),
                       handle.size(), handle.size()});
  }
  return regions;
}

VkDeviceAddress scene_of(Session& session, const VkAabbPositionsKHR& box,
                         const std::array<float, 3>& shift) {
  const VkAccelerationStructureInstanceKHR instance{
      .transform = {{{1, 0, 0, shift[0]}, {0, 1, 0, shift[1]}, {0, 0, 1, shift[2]}}},
      .mask = 0xFF,
      .accelerationStructureReference = build(
          session, VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR, VK_GEOMETRY_TYPE_AABBS_KHR,
          {.aabbs = {TYPE(ACCELERATION_STRUCTURE_GEOMETRY_AABBS_DATA_KHR), nullptr,
                     build_input(session, box), sizeof box}})};
  return build(session, VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR,
               VK_GEOMETRY_TYPE_INSTANCES_KHR,
               {.instances = {TYPE(ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR), nullptr,
                              VK_FALSE, build_input(session, instance)}});
}

}  // namespace shadermend::layer_test
