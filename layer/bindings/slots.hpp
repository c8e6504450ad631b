// The places in a uniform buffer from which dispatches read their counts.
#pragma once

#include <mutex>
#include <vector>

#include "device/device.hpp"

namespace shadermend::layer {

inline constexpr VkDeviceSize kCountBytes = 3 * sizeof(std::uint32_t);

struct Slot {
  VkBuffer buffer = VK_NULL_HANDLE;
  VkDescriptorSet set = VK_NULL_HANDLE;
  std::uint32_t offset = 0;  // In `buffer`, and the dynamic offset for `set`.
  std::byte* mapped = nullptr;
};

// Lends slots to command buffers, a page at a time. Safe from any thread.
class SlotPool {
 public:
  static constexpr std::uint32_t kSlotsInPage = 32;

  SlotPool(const Device& device, const VkDeviceCreateInfo& info);
  ~SlotPool();
  // Call once the device exists. Returns whether the pool can be used.
  bool start();

  VkDescriptorSetLayout set_layout() const { return set_layout_; }

  // A page is named by its first slot. Throws std::bad_alloc, also when device memory runs out.
  Slot take_page();
  Slot slot_in(Slot page, std::uint32_t index) const;
  void give_back(std::span<const Slot> pages) noexcept;

 private:
  struct Block;
  std::unique_ptr<Block> make_block() const;

  const Device& device_;
  std::vector<std::uint32_t> queue_families_;
  std::uint32_t stride_;
  VkDescriptorSetLayout set_layout_ = VK_NULL_HANDLE;

  std::mutex mutex_;
  std::vector<std::unique_ptr<Block>> blocks_;
  std::vector<Slot> free_pages_;  // With room for every page there is.
};

}  // namespace shadermend::layer
