// The layer's own pipeline layouts.
#pragma once

#include "device/device.hpp"

namespace shadermend::layer {

// Descriptors that count towards the same limits as the layer's uniform buffer.
struct DescriptorTally {
  std::uint64_t uniform_buffers = 0;
  std::uint64_t dynamic_uniform_buffers = 0;
  std::uint64_t compute_uniform_buffers = 0;
  std::uint64_t compute_resources = 0;
};

// Where a layout has room for the count, or why it has none.
struct FreeSet {
  void describe(PipelineState& state) const {
    state.count_set = count_set;
    state.count_unavailable = refusal;
  }

  std::optional<Word> count_set;
  std::string_view refusal;
};

// Compatible with one of the application's layouts, which it may outlive, and with the count's set
// after the application's if there is room. Those with none still serve to bind sets again.
struct PrivateLayout {
  PrivateLayout(const Device& owner, FreeSet found) : device(owner), free_set(found) {}
  ~PrivateLayout();
  PrivateLayout(const PrivateLayout&) = delete;
  PrivateLayout& operator=(const PrivateLayout&) = delete;

  const Device& device;
  FreeSet free_set;
  VkPipelineLayout handle = VK_NULL_HANDLE;
};
using LayoutPointer = std::shared_ptr<const PrivateLayout>;

}  // namespace shadermend::layer
