#include "bindings/bound_sets.hpp"

#include <algorithm>
#include <cstring>

namespace shadermend::layer {
namespace {

enum class PushedKind : std::uint8_t { Image, Buffer, TexelBuffer, Structure, StructureNv };

PushedKind kind_of(VkDescriptorType type) {
  switch (type) {
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER: return PushedKind::Buffer;
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER: return PushedKind::TexelBuffer;
    case VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR: return PushedKind::Structure;
    case VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_NV: return PushedKind::StructureNv;
    default: return PushedKind::Image;
  }
}

std::size_t size_of(VkDescriptorType type) {
  switch (kind_of(type)) {
    case PushedKind::Image: return sizeof(VkDescriptorImageInfo);
    case PushedKind::Buffer: return sizeof(VkDescriptorBufferInfo);
    default: return sizeof(std::uint64_t);  // A handle.
  }
}

constexpr auto kStructures = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR;
constexpr auto kStructuresNv = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_NV;
using Structures = VkWriteDescriptorSetAccelerationStructureKHR;
using StructuresNv = VkWriteDescriptorSetAccelerationStructureNV;

const void* descriptors_of(const VkWriteDescriptorSet& write) {
  switch (kind_of(write.descriptorType)) {
    case PushedKind::Buffer: return write.pBufferInfo;
    case PushedKind::TexelBuffer: return write.pTexelBufferView;
    case PushedKind::Structure:
      return find_in_chain<Structures>(write.pNext, kStructures)->pAccelerationStructures;
    case PushedKind::StructureNv:
      return find_in_chain<StructuresNv>(write.pNext, kStructuresNv)->pAccelerationStructures;
    default: return write.pImageInfo;
  }
}

}  // namespace

BoundSets::Call BoundSets::take_overwritten(Callback<bool(const Call&)> is_overwritten) {
  const auto found = std::ranges::find_if(calls_, is_overwritten);
  if (found == calls_.end()) return {};
  Call call = std::move(*found);
  calls_.erase(found);
  return call;
}

void BoundSets::bind(LayoutPointer layout, std::uint32_t first_set,
                     std::span<const VkDescriptorSet> sets,
                     std::span<const std::uint32_t> dynamic_offsets) {
  Call call = take_overwritten([&](const Call& each) {
    return each.kind == Call::Kind::Bind && each.first_set == first_set &&
           each.sets.size() <= sets.size();
  });
  call.layout = std::move(layout);
  call.first_set = first_set;
  call.serial = ++serial_;
  call.sets.assign(sets.begin(), sets.end());
  call.dynamic_offsets.assign(dynamic_offsets.begin(), dynamic_offsets.end());
  add(std::move(call));
}

void BoundSets::push(LayoutPointer layout, std::uint32_t set,
                     const VkDescriptorUpdateTemplateEntry& where, const void* data) {
  if (data == nullptr || where.descriptorCount == 0) return;
  const std::size_t size = size_of(where.descriptorType);
  // Pushes add up, so an earlier one goes only if this one overwrites all of it.
  const auto is_overwritten = [&](const Call& call) {
    return call.serial == kPushed && call.first_set == set &&
           call.where.dstBinding == where.dstBinding &&
           call.where.dstArrayElement == where.dstArrayElement &&
           call.where.descriptorCount <= where.descriptorCount;
  };
  std::vector<std::byte> descriptors = take_overwritten(is_overwritten).descriptors;
  std::erase_if(calls_, is_overwritten);
  descriptors.resize(size * where.descriptorCount);
  for (std::size_t i = 0; i < where.descriptorCount; ++i) {
    std::memcpy(&descriptors[i * size],
                static_cast<const std::byte*>(data) + where.offset + i * where.stride, size);
  }
  add({.kind = Call::Kind::Push,
       .layout = std::move(layout),
       .first_set = set,
       .where = {where.dstBinding, where.dstArrayElement, where.descriptorCount,
                 where.descriptorType, 0, size},
       .descriptors = std::move(descriptors)});
}

void BoundSets::push(LayoutPointer layout, std::uint32_t set, const VkWriteDescriptorSet& write) {
  push(std::move(layout), set,
       {write.dstBinding, write.dstArrayElement, write.descriptorCount, write.descriptorType, 0,
        size_of(write.descriptorType)},
       descriptors_of(write));
}

void BoundSets::set_offset(LayoutPointer layout, std::uint32_t set, std::uint32_t buffer,
                           VkDeviceSize offset) {
  add({.kind = Call::Kind::Offset,
       .layout = std::move(layout),
       .first_set = set,
       .serial = ++serial_,
       .buffer = buffer,
       .offset = offset});
}

void BoundSets::embed_samplers(LayoutPointer layout, std::uint32_t set) {
  add({.kind = Call::Kind::Samplers,
       .layout = std::move(layout),
       .first_set = set,
       .serial = ++serial_});
}

void BoundSets::forget_offsets() noexcept {
  std::erase_if(calls_, [](const Call& call) { return call.kind == Call::Kind::Offset; });
}

void BoundSets::clear() noexcept {
  calls_.clear();
  owners_.clear();
}

void BoundSets::add(Call call) {
  if (!call.layout) return;
  const std::size_t set_count = call.set_count();
  owners_.resize(std::max(owners_.size(), call.first_set + set_count));
  std::fill_n(owners_.data() + call.first_set, set_count, call.serial);
  // No layout has both sets and descriptor buffers, so each disturbs all of the other kind.
  std::erase_if(calls_, [&](const Call& each) {
    return !has_effect(each) || each.layout->is_for_buffers != call.layout->is_for_buffers;
  });
  calls_.push_back(std::move(call));
}

bool BoundSets::has_effect(const Call& call) const {
  const std::uint64_t* first = owners_.data() + call.first_set;
  const std::uint64_t* last = first + call.set_count();
  return std::find(first, last, call.serial) != last;
}

BoundSets::Bound BoundSets::bound_at(std::uint32_t set) const {
  if (set >= owners_.size()) return {};
  const auto call = std::ranges::find(calls_, owners_[set], &Call::serial);
  if (call == calls_.end() || call->kind != Call::Kind::Bind) return {};
  const auto& layouts = call->layout->sets;
  std::span<const std::uint32_t> offsets = call->dynamic_offsets;
  for (std::uint32_t earlier = call->first_set; earlier < set && earlier < layouts.size();
       ++earlier) {
    if (call->sets[earlier - call->first_set] == VK_NULL_HANDLE || !layouts[earlier]) continue;
    offsets = offsets.subspan(static_cast<std::size_t>(
        std::min<std::uint64_t>(layouts[earlier]->dynamic_offsets, offsets.size())));
  }
  return {call->sets[set - call->first_set], offsets};
}

void BoundSets::for_each_push(
    std::uint32_t set,
    Callback<void(const VkDescriptorUpdateTemplateEntry&, const void*)> visit) const {
  for (const Call& call : calls_) {
    if (call.kind == Call::Kind::Push && call.first_set == set)
      visit(call.where, call.descriptors.data());
  }
}

bool BoundSets::uses_buffer(std::uint32_t buffer, std::size_t set_count) const {
  return std::ranges::any_of(calls_, [&](const Call& call) {
    return call.kind == Call::Kind::Offset && call.buffer == buffer && call.first_set < set_count;
  });
}

bool BoundSets::all_use(const LayoutPointer& layout) const {
  return std::ranges::all_of(calls_, [&](const Call& call) { return call.layout == layout; });
}

void BoundSets::repeat(const Device& device, VkCommandBuffer commands, UsedLayouts& used,
                       std::optional<std::uint32_t> except) const {
  for (const Call& call : calls_) {
    used.insert(call.layout);
    VkPipelineLayout layout = call.layout->handle;
    switch (call.kind) {
      case Call::Kind::Bind:
        device.next.CmdBindDescriptorSets(
            commands, point_, layout, call.first_set, static_cast<std::uint32_t>(call.sets.size()),
            call.sets.data(), static_cast<std::uint32_t>(call.dynamic_offsets.size()),
            call.dynamic_offsets.data());
        break;
      case Call::Kind::Push: repeat_push(device, commands, call); break;
      case Call::Kind::Offset:
        if (call.buffer == except) break;
        device.next.CmdSetDescriptorBufferOffsetsEXT(commands, point_, layout, call.first_set, 1,
                                                     &call.buffer, &call.offset);
        break;
      case Call::Kind::Samplers:
        device.next.CmdBindDescriptorBufferEmbeddedSamplersEXT(commands, point_, layout,
                                                               call.first_set);
        break;
    }
  }
}

void BoundSets::repeat_push(const Device& device, VkCommandBuffer commands,
                            const Call& call) const {
  const void* data = call.descriptors.data();
  const std::uint32_t count = call.where.descriptorCount;
  const Structures structures{kStructures, nullptr, count,
                              static_cast<const VkAccelerationStructureKHR*>(data)};
  const StructuresNv structures_nv{kStructuresNv, nullptr, count,
                                   static_cast<const VkAccelerationStructureNV*>(data)};
  VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                             .dstBinding = call.where.dstBinding,
                             .dstArrayElement = call.where.dstArrayElement,
                             .descriptorCount = count,
                             .descriptorType = call.where.descriptorType};
  switch (kind_of(write.descriptorType)) {
    case PushedKind::Image:
      write.pImageInfo = static_cast<const VkDescriptorImageInfo*>(data);
      break;
    case PushedKind::Buffer:
      write.pBufferInfo = static_cast<const VkDescriptorBufferInfo*>(data);
      break;
    case PushedKind::TexelBuffer:
      write.pTexelBufferView = static_cast<const VkBufferView*>(data);
      break;
    case PushedKind::Structure: write.pNext = &structures; break;
    case PushedKind::StructureNv: write.pNext = &structures_nv; break;
  }
  device.next.CmdPushDescriptorSetKHR(commands, point_, call.layout->handle, call.first_set, 1,
                                      &write);
}

}  // namespace shadermend::layer
