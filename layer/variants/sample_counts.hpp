// The dynamic sample counts of command buffers that have bound nothing with variants. Translators
// set one for nearly every pipeline, and most never create a variant.
#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>

namespace shadermend::layer {

// It neither allocates nor locks. Only the thread that records a command buffer names it.
class SampleCounts {
 public:
  // Returns false if another command buffer has its slot.
  bool set(VkCommandBuffer commands, VkSampleCountFlagBits samples) {
    Slot& slot = slot_of(commands);
    VkCommandBuffer owner = slot.owner;
    if (owner == VK_NULL_HANDLE && slot.owner.compare_exchange_strong(owner, commands)) {
      owner = commands;
    }
    if (owner == commands) slot.samples = samples;
    return owner == commands;
  }

  // Frees the slot.
  std::optional<VkSampleCountFlagBits> take(VkCommandBuffer commands) {
    Slot& slot = slot_of(commands);
    if (slot.owner != commands) return std::nullopt;
    const VkSampleCountFlagBits samples = slot.samples;
    slot.owner = VK_NULL_HANDLE;
    return samples;
  }

 private:
  struct Slot {
    std::atomic<VkCommandBuffer> owner{};
    VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT;
  };

  Slot& slot_of(VkCommandBuffer commands) {
    return slots_[reinterpret_cast<std::uintptr_t>(commands) % slots_.size()];
  }

  std::array<Slot, 1021> slots_;  // A prime, since handles are aligned addresses.
};

}  // namespace shadermend::layer
