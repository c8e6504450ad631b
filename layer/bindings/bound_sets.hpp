// The calls by which the application has bound its descriptors at one bind point. Binding the
// layer's set can displace any of them, and making those calls again puts them back.
#pragma once

#include <optional>
#include <span>
#include <unordered_set>
#include <vector>

#include "base/callback.hpp"
#include "bindings/bind_point.hpp"
#include "bindings/private_layout.hpp"

namespace shadermend::layer {

// The layouts that a command buffer's own commands name, and that must last as long as it does.
using UsedLayouts = std::unordered_set<LayoutPointer>;

// It holds only calls that still have an effect, so it does not grow with the command buffer.
// Throws std::bad_alloc.
class BoundSets {
 public:
  explicit BoundSets(BindPoint point) : point_(kVulkanBindPoints[point]) {}

  void bind(LayoutPointer layout, std::uint32_t first_set, std::span<const VkDescriptorSet> sets,
            std::span<const std::uint32_t> dynamic_offsets);
  // The descriptors are at `data` + `where.offset`, as for an update template.
  void push(LayoutPointer layout, std::uint32_t set, const VkDescriptorUpdateTemplateEntry& where,
            const void* data);
  void push(LayoutPointer layout, std::uint32_t set, const VkWriteDescriptorSet& write);
  // These are for descriptor buffers, whose offsets last until buffers are bound again.
  void set_offset(LayoutPointer layout, std::uint32_t set, std::uint32_t buffer,
                  VkDeviceSize offset);
  void embed_samplers(LayoutPointer layout, std::uint32_t set);
  void forget_offsets() noexcept;
  void clear() noexcept;

  struct Bound {
    VkDescriptorSet set = VK_NULL_HANDLE;
    std::span<const std::uint32_t> dynamic_offsets;  // Those of later sets may follow its own.
  };
  Bound bound_at(std::uint32_t set) const;
  // From the earliest to the latest.
  void for_each_push(
      std::uint32_t set,
      Callback<void(const VkDescriptorUpdateTemplateEntry&, const void*)> visit) const;
  bool are_in_buffers() const { return !calls_.empty() && calls_[0].layout->is_for_buffers; }
  // Whether one of the first `set_count` sets is in that descriptor buffer.
  bool uses_buffer(std::uint32_t buffer, std::size_t set_count) const;

  // Whether binding the layer's set through that layout leaves them all as they are.
  bool all_use(const LayoutPointer& layout) const;
  // Makes the calls again, but for offsets into the descriptor buffer `except`.
  void repeat(const Device& device, VkCommandBuffer commands, UsedLayouts& used,
              std::optional<std::uint32_t> except = {}) const;

 private:
  // All pushes to a set share it, since they add up.
  static constexpr std::uint64_t kPushed = ~std::uint64_t{0};

  struct Call {
    enum class Kind : std::uint8_t { Bind, Push, Offset, Samplers };

    std::size_t set_count() const { return kind == Kind::Bind ? sets.size() : 1; }

    Kind kind = Kind::Bind;
    LayoutPointer layout;
    std::uint32_t first_set = 0;
    std::uint64_t serial = kPushed;
    // For a bind.
    std::vector<VkDescriptorSet> sets;
    std::vector<std::uint32_t> dynamic_offsets;
    // For a push.
    VkDescriptorUpdateTemplateEntry where{};
    std::vector<std::byte> descriptors;
    // For an offset.
    std::uint32_t buffer = 0;
    VkDeviceSize offset = 0;
  };

  // Removes the first such call, so that its memory serves the next. An empty one if there is none.
  Call take_overwritten(Callback<bool(const Call&)> is_overwritten);
  void add(Call call);
  bool has_effect(const Call& call) const;
  void repeat_push(const Device& device, VkCommandBuffer commands, const Call& call) const;

  VkPipelineBindPoint point_;
  std::vector<Call> calls_;
  std::vector<std::uint64_t> owners_;  // For each set, the serial of the call that bound it last.
  std::uint64_t serial_ = 0;
};

}  // namespace shadermend::layer
