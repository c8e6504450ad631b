// The memory from which shaders read their inputs, and the descriptor set that leads to it.
//
// Shaders see it as one buffer. To grow, it moves to a larger one. Recorded commands still name the
// older buffers, so those stay, and every write goes to all of them.
#pragma once

#include <array>
#include <optional>
#include <shared_mutex>
#include <span>
#include <vector>

#include "channel/host_buffer.hpp"
#include "device/device.hpp"

namespace shadermend::layer {

// Safe from any thread. Offsets are in bytes.
class HostHeap {
 public:
  // Pieces of this size are aligned for any use.
  static constexpr std::uint32_t kPageBytes = 8192;

  struct Use {
    VkShaderStageFlags stages = 0;
    bool has_ranges = false;                 // The set has the heap's binding, beside the block's.
    bool has_address = false;                // Shaders reach it by device address too.
    bool serves_descriptor_buffers = false;  // Where the device has them.
  };
  struct Piece {
    std::uint32_t offset = 0;
    std::uint32_t bytes = 0;
  };
  struct Generation {
    explicit Generation(const Device& owner) : device(owner) {}
    ~Generation();
    Generation(const Generation&) = delete;
    Generation& operator=(const Generation&) = delete;

    const Device& device;
    std::unique_ptr<HostBuffer> buffer;
    std::uint32_t bytes = 0;
    VkDescriptorPool pool = VK_NULL_HANDLE;
    VkDescriptorSet set = VK_NULL_HANDLE;  // Its dynamic offset picks the block.
  };

  // Throws std::bad_alloc.
  HostHeap(const Device& device, const VkDeviceCreateInfo& info);
  ~HostHeap();
  // Call once the device exists. Returns whether the heap can be used.
  bool start(Use use);

  const Use& use() const { return use_; }
  bool device_has_descriptor_buffers() const { return enables_descriptor_buffers_; }
  // The heap can be bound as one.
  bool has_descriptor_buffers() const { return buffer_set_layout_ != VK_NULL_HANDLE; }
  const VkPhysicalDeviceDescriptorBufferPropertiesEXT& buffer_limits() const {
    return buffer_limits_;
  }
  VkDescriptorSetLayout set_layout(bool for_buffers) const {
    return for_buffers ? buffer_set_layout_ : set_layout_;
  }
  // The bytes that the layer's set takes in a descriptor buffer.
  std::uint32_t descriptor_bytes() const { return descriptor_bytes_; }

  // Throws std::bad_alloc, also when device memory runs out.
  Piece allocate(std::uint64_t bytes);
  void release(Piece piece) noexcept;
  // It holds every piece that has been allocated, of which there must be one.
  const Generation& latest() const;

  void write(std::uint32_t offset, std::span<const Word> words);
  void clear(std::uint32_t offset, std::uint32_t bytes);
  void copy(std::uint32_t to, std::uint32_t from, std::uint32_t bytes);
  // Writes the layer's set at `offset`, as a descriptor buffer holds it. Throws std::bad_alloc.
  void write_descriptors(const Generation& generation, std::uint32_t offset, std::uint32_t block);

 private:
  struct SizeClass {
    std::vector<std::uint32_t> free;  // With room for every piece there is.
    std::size_t pieces = 0;
  };

  VkDescriptorSetLayout create_set_layout(bool for_buffers) const;
  std::unique_ptr<Generation> make_generation(std::uint64_t least_bytes) const;
  void create_set(Generation& generation) const;
  // Calls change(std::byte*) for each buffer that holds those bytes. It needs the lock.
  template <class Change>
  void in_each(std::uint32_t offset, std::size_t bytes, Change change) const;

  const Device& device_;
  std::vector<std::uint32_t> queue_families_;
  bool enables_descriptor_buffers_;
  bool is_robust_;
  Use use_;
  VkPhysicalDeviceDescriptorBufferPropertiesEXT buffer_limits_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT};
  VkDescriptorSetLayout set_layout_ = VK_NULL_HANDLE;
  VkDescriptorSetLayout buffer_set_layout_ = VK_NULL_HANDLE;
  std::uint32_t descriptor_bytes_ = 0;
  VkDeviceSize descriptor_offset_ = 0;

  mutable std::shared_mutex mutex_;
  std::vector<std::unique_ptr<Generation>> generations_;
  std::uint64_t top_ = 0;
  std::array<SizeClass, 32> classes_;  // Pieces have powers of two as their sizes.
};

}  // namespace shadermend::layer
