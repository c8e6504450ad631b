// The descriptor buffers that the application has bound, among which the layer's heap needs a
// place.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/callback.hpp"
#include "bindings/host_heap.hpp"

namespace shadermend::layer {

// Each bind ends every offset into a descriptor buffer, so the caller sets those again. Throws
// std::bad_alloc.
class BoundBuffers {
 public:
  // The application has bound these, and no others.
  void note(std::span<const VkDescriptorBufferBindingInfoEXT> infos);
  void clear() noexcept;

  bool has_heap(VkDeviceAddress heap) const { return heap_ == heap; }
  std::uint32_t heap_index() const { return heap_index_; }
  bool displaces() const { return heap_ != 0 && heap_index_ < buffers_.size(); }

  // Binds the heap after the application's buffers. Where the device allows no more, it displaces
  // one that is not in use.
  void bind_with_heap(const Device& device, VkCommandBuffer commands, VkDeviceAddress heap,
                      Callback<bool(std::uint32_t index)> is_used);
  void bind_without_heap(const Device& device, VkCommandBuffer commands);

 private:
  struct Buffer {
    VkDeviceAddress address = 0;
    VkBufferUsageFlags usage = 0;
    VkBuffer push_handle = VK_NULL_HANDLE;
  };

  static void bind(const Device& device, VkCommandBuffer commands, std::span<const Buffer> buffers);

  std::vector<Buffer> buffers_;
  VkDeviceAddress heap_ = 0;
  std::uint32_t heap_index_ = 0;
};

}  // namespace shadermend::layer
