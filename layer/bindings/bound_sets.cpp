#include "bindings/bound_sets.hpp"

#include <cstring>

namespace shadermend::layer {
namespace {

enum class Kind : std::uint8_t { Image, Buffer, TexelBuffer, Structure, StructureNv };

Kind kind_of(VkDescriptorType type) {
  switch (type) {
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER: return Kind::Buffer;
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER: return Kind::TexelBuffer;
    case VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR: return Kind::Structure;
    case VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_NV: return Kind::StructureNv;
    default: return Kind::Image;
  }
}

std::size_t size_of(VkDescriptorType type) {
  switch (kind_of(type)) {
    case Kind::Image: return sizeof(VkDescriptorImageInfo);
    case Kind::Buffer: return sizeof(VkDescriptorBufferInfo);
    default: return sizeof(std::uint64_t);  // A handle.
  }
}

constexpr auto kStructures = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR;
constexpr auto kStructuresNv = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_NV;
using Structures = VkWriteDescriptorSetAccelerationStructureKHR;
using StructuresNv = VkWriteDescriptorSetAccelerationStructureNV;

const void* descriptors_of(const VkWriteDescriptorSet& write) {
  switch (kind_of(write.descriptorType)) {
    case Kind::Buffer: return write.pBufferInfo;
    case Kind::TexelBuffer: return write.pTexelBufferView;
    case Kind::Structure:
      return find_in_chain<Structures>(write.pNext, kStructures)->pAccelerationStructures;
    case Kind::StructureNv:
      return find_in_chain<StructuresNv>(write.pNext, kStructuresNv)->pAccelerationStructures;
    default: return write.pImageInfo;
  }
}

}  // namespace

void BoundSets::bind(LayoutPointer layout, std::uint32_t first_set,
                     std::span<const VkDescriptorSet> sets,
                     std::span<const std::uint32_t> dynamic_offsets) {
  add({.layout = std::move(layout),
       .first_set = first_set,
       .serial = ++serial_,
       .sets = {sets.begin(), sets.end()},
       .dynamic_offsets = {dynamic_offsets.begin(), dynamic_offsets.end()}},
      sets.size());
}

void BoundSets::push(LayoutPointer layout, std::uint32_t set,
                     const VkDescriptorUpdateTemplateEntry& where, const void* data) {
  if (data == nullptr || where.descriptorCount == 0) return;
  const std::size_t size = size_of(where.descriptorType);
  std::vector<std::byte> descriptors(size * where.descriptorCount);
  for (std::size_t i = 0; i < where.descriptorCount; ++i) {
    std::memcpy(&descriptors[i * size],
                static_cast<const std::byte*>(data) + where.offset + i * where.stride, size);
  }
  // Pushes add up, so an earlier one goes only if this one overwrites all of it.
  std::erase_if(calls_, [&](const Call& call) {
    return call.serial == kPushed && call.first_set == set &&
           call.where.dstBinding == where.dstBinding &&
           call.where.dstArrayElement == where.dstArrayElement &&
           call.where.descriptorCount <= where.descriptorCount;
  });
  add({.layout = std::move(layout),
       .first_set = set,
       .where = where,
       .descriptors = std::move(descriptors)},
      1);
}

void BoundSets::push(LayoutPointer layout, std::uint32_t set, const VkWriteDescriptorSet& write) {
  push(std::move(layout), set,
       {write.dstBinding, write.dstArrayElement, write.descriptorCount, write.descriptorType, 0,
        size_of(write.descriptorType)},
       descriptors_of(write));
}

void BoundSets::clear() noexcept {
  calls_.clear();
  owners_.clear();
}

void BoundSets::add(Call call, std::size_t set_count) {
  if (!call.layout) return;
  owners_.resize(std::max(owners_.size(), call.first_set + set_count));
  std::fill_n(owners_.data() + call.first_set, set_count, call.serial);
  std::erase_if(calls_, [&](const Call& each) { return !has_effect(each); });
  calls_.push_back(std::move(call));
}

bool BoundSets::has_effect(const Call& call) const {
  const std::uint64_t* first = owners_.data() + call.first_set;
  const std::uint64_t* last = first + (call.serial == kPushed ? 1 : call.sets.size());
  return std::find(first, last, call.serial) != last;
}

void BoundSets::repeat(const Device& device, VkCommandBuffer commands, const Call& call) {
  if (call.serial != kPushed) {
    device.next.CmdBindDescriptorSets(
        commands, VK_PIPELINE_BIND_POINT_COMPUTE, call.layout->handle, call.first_set,
        static_cast<std::uint32_t>(call.sets.size()), call.sets.data(),
        static_cast<std::uint32_t>(call.dynamic_offsets.size()), call.dynamic_offsets.data());
    return;
  }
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
    case Kind::Image: write.pImageInfo = static_cast<const VkDescriptorImageInfo*>(data); break;
    case Kind::Buffer: write.pBufferInfo = static_cast<const VkDescriptorBufferInfo*>(data); break;
    case Kind::TexelBuffer: write.pTexelBufferView = static_cast<const VkBufferView*>(data); break;
    case Kind::Structure: write.pNext = &structures; break;
    case Kind::StructureNv: write.pNext = &structures_nv; break;
  }
  device.next.CmdPushDescriptorSetKHR(commands, VK_PIPELINE_BIND_POINT_COMPUTE, call.layout->handle,
                                      call.first_set, 1, &write);
}

}  // namespace shadermend::layer
