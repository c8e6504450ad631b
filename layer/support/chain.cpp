#include "support/chain.hpp"

#include <vulkan/vk_layer.h>

#include <cstring>

#include "support/unknown_structure.hpp"

namespace shadermend::layer {
namespace {

// Each returns null if it cannot copy the structure.
using CopyLink = void* (*)(Arena& arena, const VkBaseInStructure* link);

void* copy_known_link(Arena& arena, const VkBaseInStructure* link) {
  const std::size_t size = structure_size(link->sType);
  return size != 0 ? std::memcpy(arena.allocate(size), link, size) : nullptr;
}

void* copy_any_link(Arena& arena, const VkBaseInStructure* link) {
  void* const known = copy_known_link(arena, link);
  return known != nullptr ? known : copy_unknown_structure(arena, link);
}

// Makes `head` lead through copies to the structure of `type`, and returns the link before that.
VkBaseInStructure* copy_up_to(Arena& arena, VkBaseInStructure& head, VkStructureType type,
                              CopyLink copy_link) {
  VkBaseInStructure* last = &head;
  while (last->pNext != nullptr && last->pNext->sType != type) {
    auto* copy = static_cast<VkBaseInStructure*>(copy_link(arena, last->pNext));
    if (copy == nullptr) return nullptr;
    last->pNext = copy;
    last = copy;
  }
  return last->pNext != nullptr ? last : nullptr;
}

void* edit_link(Arena& arena, const void*& chain, VkStructureType type, CopyLink copy_link) {
  if (find_in_chain(chain, type) == nullptr) return nullptr;
  VkBaseInStructure head{.pNext = static_cast<const VkBaseInStructure*>(chain)};
  VkBaseInStructure* before = copy_up_to(arena, head, type, copy_link);
  if (before == nullptr) return nullptr;
  void* copy = copy_known_link(arena, before->pNext);
  before->pNext = static_cast<VkBaseInStructure*>(copy);
  chain = head.pNext;
  return copy;
}

}  // namespace

std::size_t structure_size(VkStructureType type) {
  switch (type) {
#include "structure_sizes.inc"
    case VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO: return sizeof(VkLayerDeviceCreateInfo);
    default: return 0;
  }
}

void* edit_in_chain(Arena& arena, const void*& chain, VkStructureType type) {
  return edit_link(arena, chain, type, copy_known_link);
}

void* edit_past_unknown(Arena& arena, const void*& chain, VkStructureType type) {
  return edit_link(arena, chain, type, copy_any_link);
}

bool remove_from_chain(Arena& arena, const void*& chain, VkStructureType type) {
  VkBaseInStructure head{.pNext = static_cast<const VkBaseInStructure*>(chain)};
  VkBaseInStructure* before = copy_up_to(arena, head, type, copy_known_link);
  if (before == nullptr) return false;
  before->pNext = before->pNext->pNext;
  chain = head.pNext;
  return true;
}

}  // namespace shadermend::layer
