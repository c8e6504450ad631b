#include "channel/host_buffer.hpp"

#include <cstring>

#include "device/memory.hpp"

namespace shadermend::layer {

std::unique_ptr<HostBuffer> HostBuffer::create(const Device& device, const VkDeviceCreateInfo& info,
                                               std::size_t bytes) {
  return create(device, queue_families_of(info), bytes,
                VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
}

std::unique_ptr<HostBuffer> HostBuffer::create(const Device& device,
                                               std::span<const std::uint32_t> families,
                                               std::size_t bytes, VkBufferUsageFlags usage) {
  const bool has_address = (usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT) != 0;
  auto buffer = std::make_unique<HostBuffer>(device);
  if (!buffer->create_buffer(shared_buffer_info(bytes, usage, families)) ||
      !buffer->map_memory(has_address) || (has_address && !buffer->find_address())) {
    return nullptr;
  }
  std::memset(buffer->mapped_, 0, bytes);
  return buffer;
}

HostBuffer::~HostBuffer() {
  device_.next.DestroyBuffer(device_.handle, buffer_, device_.allocator_or(nullptr));
  device_.next.FreeMemory(device_.handle, memory_, device_.allocator_or(nullptr));
}

bool HostBuffer::create_buffer(const VkBufferCreateInfo& info) {
  VkBuffer buffer = VK_NULL_HANDLE;
  if (device_.next.CreateBuffer(device_.handle, &info, device_.allocator_or(nullptr), &buffer) !=
      VK_SUCCESS) {
    return false;
  }
  buffer_ = buffer;
  return true;
}

bool HostBuffer::map_memory(bool has_address) {
  VkMemoryRequirements needs{};
  device_.next.GetBufferMemoryRequirements(device_.handle, buffer_, &needs);
  // The host reads it often, which is very slow without its cache.
  std::optional<std::uint32_t> type = coherent_memory_type(*device_.physical, needs.memoryTypeBits,
                                                           VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
  if (!type) type = coherent_memory_type(*device_.physical, needs.memoryTypeBits);
  if (!type) return false;
  const VkMemoryAllocateFlagsInfo flags{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                        VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                  has_address ? &flags : nullptr, needs.size, *type};
  VkDeviceMemory memory = VK_NULL_HANDLE;
  if (device_.next.AllocateMemory(device_.handle, &info, device_.allocator_or(nullptr), &memory) !=
      VK_SUCCESS) {
    return false;
  }
  memory_ = memory;
  return device_.next.BindBufferMemory(device_.handle, buffer_, memory_, 0) == VK_SUCCESS &&
         device_.next.MapMemory(device_.handle, memory_, 0, VK_WHOLE_SIZE, 0, &mapped_) ==
             VK_SUCCESS;
}

bool HostBuffer::find_address() {
  const bool is_core = device_.physical->api_version >= VK_API_VERSION_1_2;
  const auto get = reinterpret_cast<PFN_vkGetBufferDeviceAddress>(device_.next.GetDeviceProcAddr(
      device_.handle, is_core ? "vkGetBufferDeviceAddress" : "vkGetBufferDeviceAddressKHR"));
  const VkBufferDeviceAddressInfo info{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                       buffer_};
  if (get != nullptr) address_ = get(device_.handle, &info);
  return address_ != 0;
}

}  // namespace shadermend::layer
