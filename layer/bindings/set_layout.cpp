#include "bindings/set_layout.hpp"

#include <algorithm>
#include <numeric>

#include "support/arrays.hpp"
#include "support/chain.hpp"

namespace shadermend::layer {
namespace {

bool may_be_storage_buffer(VkDescriptorType type) {
  return type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER || type == VK_DESCRIPTOR_TYPE_MUTABLE_EXT ||
         type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}

DescriptorTally tally_of(const VkDescriptorSetLayoutCreateInfo& info) {
  DescriptorTally tally;
  // Such sets have limits of their own, which are far higher but for dynamic buffers. They have
  // none.
  if (info.flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT) return tally;
  for (const auto& binding : array_of(info.pBindings, info.bindingCount)) {
    const VkDescriptorType type = binding.descriptorType;
    if (type == VK_DESCRIPTOR_TYPE_SAMPLER || type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK)
      continue;
    const std::uint64_t count = binding.descriptorCount;
    const bool dynamic = type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
    const bool uniform = dynamic || type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    const DescriptorTally::Counts counts{uniform ? count : 0,
                                         may_be_storage_buffer(type) ? count : 0, count};
    if (dynamic) tally.dynamic_uniform_buffers += count;
    tally.total.add(counts);
    for (std::size_t stage = 0; stage < tally.by_stage.size(); ++stage) {
      if (binding.stageFlags >> stage & 1) tally.by_stage[stage].add(counts);
    }
  }
  return tally;
}

}  // namespace

void DescriptorTally::Counts::add(const Counts& other) {
  uniform_buffers += other.uniform_buffers;
  storage_buffers += other.storage_buffers;
  resources += other.resources;
}

void DescriptorTally::add(const DescriptorTally& other) {
  total.add(other.total);
  dynamic_uniform_buffers += other.dynamic_uniform_buffers;
  for (std::size_t stage = 0; stage < by_stage.size(); ++stage)
    by_stage[stage].add(other.by_stage[stage]);
}

SetLayout::SetLayout(const VkDescriptorSetLayoutCreateInfo& info, bool with_bindings)
    : tally(tally_of(info)),
      is_for_buffers((info.flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT) != 0),
      is_pushed((info.flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR) != 0) {
  if (!with_bindings) return;
  const auto* flags = find_in_chain<VkDescriptorSetLayoutBindingFlagsCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO);
  std::vector<std::uint32_t> order(info.bindingCount);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::uint32_t at) { return info.pBindings[at].binding; });

  for (const std::uint32_t at : order) {
    const VkDescriptorSetLayoutBinding& given = info.pBindings[at];
    const VkDescriptorType type = given.descriptorType;
    const bool is_variable =
        flags != nullptr && at < flags->bindingCount &&
        (flags->pBindingFlags[at] & VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT) != 0;
    DescriptorBinding binding{0, given.binding, given.descriptorCount, is_variable};
    const bool is_dynamic_storage = type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
    if (may_be_storage_buffer(type)) {
      binding.ranges = is_pushed || is_dynamic_storage ? Ranges::Transient : Ranges::Stored;
      std::uint64_t& ranges = binding.ranges == Ranges::Stored ? stored : transient;
      binding.first_range = static_cast<Word>(ranges);
      ranges += binding.count;
    }
    for (Word i = 0; is_dynamic_storage && i < binding.count; ++i)
      offset_places.push_back(dynamic_offsets + i);
    if (is_dynamic_storage || type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC)
      dynamic_offsets += binding.count;
    bindings.push_back(binding);
  }
}

}  // namespace shadermend::layer
