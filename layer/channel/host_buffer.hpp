// Memory that both the host and any shader can reach, with no descriptor: the shader has its device
// address as a constant (see spirv/edit/host_memory.hpp). Either side may write.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "device/device.hpp"

namespace shadermend::layer {

class HostBuffer {
 public:
  // Zeroed, coherent, and open to every queue of the device, which `info` created and which must
  // have bufferDeviceAddress. Null if the driver refuses. Throws std::bad_alloc.
  static std::unique_ptr<HostBuffer> create(const Device& device, const VkDeviceCreateInfo& info,
                                            std::size_t bytes);
  // For any use, and open to those queue families. It has an address only if `usage` says so.
  static std::unique_ptr<HostBuffer> create(const Device& device,
                                            std::span<const std::uint32_t> families,
                                            std::size_t bytes, VkBufferUsageFlags usage);
  explicit HostBuffer(const Device& device) : device_(device) {}
  // No submitted work may still use it.
  ~HostBuffer();
  HostBuffer(const HostBuffer&) = delete;
  HostBuffer& operator=(const HostBuffer&) = delete;

  VkBuffer handle() const { return buffer_; }
  void* mapped() const { return mapped_; }
  std::uint64_t address() const { return address_; }

 private:
  bool create_buffer(const VkBufferCreateInfo& info);
  bool map_memory(bool has_address);
  bool find_address();

  const Device& device_;
  VkBuffer buffer_ = VK_NULL_HANDLE;
  VkDeviceMemory memory_ = VK_NULL_HANDLE;
  void* mapped_ = nullptr;
  std::uint64_t address_ = 0;
};

}  // namespace shadermend::layer
