// The layer's own pipeline layouts.
#pragma once

#include <vector>

#include "bindings/set_layout.hpp"
#include "device/device.hpp"

namespace shadermend::layer {

class HostFeed;
struct PrivateLayout;
using LayoutPointer = std::shared_ptr<const PrivateLayout>;

// The most ranges that can go with one block.
inline constexpr std::uint64_t kMostTransientRanges = 1024;

// Compatible with one of the application's layouts, which it may outlive, and with the layer's set
// after the application's if there is room. Those with none still serve to bind sets again.
struct PrivateLayout : std::enable_shared_from_this<PrivateLayout> {
  // These throw std::bad_alloc. Only one from create() has a handle.
  static LayoutPointer create(const HostFeed& feed, const VkPipelineLayoutCreateInfo& info);
  PrivateLayout(const HostFeed& owner, const VkPipelineLayoutCreateInfo& info, bool for_buffers);
  // `info` is the one that this was made from.
  VkPipelineLayoutCreateInfo with_own_set(Arena& arena, VkPipelineLayoutCreateInfo info) const;

  ~PrivateLayout();
  PrivateLayout(const PrivateLayout&) = delete;
  PrivateLayout& operator=(const PrivateLayout&) = delete;

  bool has_own_set() const { return !host.refusals.supplied().empty(); }

  const HostFeed& feed;
  std::vector<std::shared_ptr<const SetLayout>> sets;  // Null where a library leaves one out.
  std::vector<DescriptorBinding> bindings;
  HostLayout host;
  bool is_for_buffers;
  bool has_independent_sets;
  VkPipelineLayout handle = VK_NULL_HANDLE;
  // A layout with no set also serves pipelines that use descriptor buffers. Those take this one.
  LayoutPointer for_buffers_too;
};

}  // namespace shadermend::layer
