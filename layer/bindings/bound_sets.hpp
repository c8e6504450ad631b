// The calls by which the application has bound its compute descriptors. Binding the layer's set
// can displace any of them, and making those calls again puts them back.
#pragma once

#include <algorithm>
#include <vector>

#include "bindings/private_layout.hpp"

namespace shadermend::layer {

// It holds only calls that still have an effect, so it does not grow with the command buffer.
// Throws std::bad_alloc.
class BoundSets {
 public:
  void bind(LayoutPointer layout, std::uint32_t first_set, std::span<const VkDescriptorSet> sets,
            std::span<const std::uint32_t> dynamic_offsets);
  // The descriptors are at `data` + `where.offset`, as for an update template.
  void push(LayoutPointer layout, std::uint32_t set, const VkDescriptorUpdateTemplateEntry& where,
            const void* data);
  void push(LayoutPointer layout, std::uint32_t set, const VkWriteDescriptorSet& write);
  void clear() noexcept;

  // After the layer has bound its set through `used`. Calls keep(LayoutPointer) before each use.
  template <class Keep>
  void restore(const Device& device, VkCommandBuffer commands, const LayoutPointer& used,
               Keep keep) const {
    const auto undisturbed = [&](const Call& call) { return call.layout == used; };
    if (std::all_of(calls_.begin(), calls_.end(), undisturbed)) return;
    for (const Call& call : calls_) {
      keep(call.layout);
      repeat(device, commands, call);
    }
  }

 private:
  static constexpr std::uint64_t kPushed = ~std::uint64_t{0};

  struct Call {
    LayoutPointer layout;
    std::uint32_t first_set = 0;
    std::uint64_t serial = kPushed;
    // For a bind.
    std::vector<VkDescriptorSet> sets;
    std::vector<std::uint32_t> dynamic_offsets;
    // For a push.
    VkDescriptorUpdateTemplateEntry where{};
    std::vector<std::byte> descriptors;
  };

  void add(Call call, std::size_t set_count);
  bool has_effect(const Call& call) const;
  static void repeat(const Device& device, VkCommandBuffer commands, const Call& call);

  std::vector<Call> calls_;
  std::vector<std::uint64_t> owners_;  // For each set, the serial of the call that bound it last.
  std::uint64_t serial_ = 0;
};

}  // namespace shadermend::layer
