#include "support/chain.hpp"

#include <vulkan/vk_layer.h>

#include <cstring>

namespace shadermend::layer {
namespace {

// Makes `head` lead through copies to the structure of `type`, and returns the link before that.
VkBaseInStructure* copy_up_to(Arena& arena, VkBaseInStructure& head, VkStructureType type) {
  VkBaseInStructure* last = &head;
  while (last->pNext != nullptr && last->pNext->sType != type) {
    const std::size_t size = structure_size(last->pNext->sType);
    if (size == 0) return nullptr;
    auto* copy =
        static_cast<VkBaseInStructure*>(std::memcpy(arena.allocate(size), last->pNext, size));
    last->pNext = copy;
    last = copy;
  }
  return last->pNext != nullptr ? last : nullptr;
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
  VkBaseInStructure head{.pNext = static_cast<const VkBaseInStructure*>(chain)};
  VkBaseInStructure* before = copy_up_to(arena, head, type);
  if (before == nullptr) return nullptr;
  void* copy =
      std::memcpy(arena.allocate(structure_size(type)), before->pNext, structure_size(type));
  before->pNext = static_cast<VkBaseInStructure*>(copy);
  chain = head.pNext;
  return copy;
}

bool remove_from_chain(Arena& arena, const void*& chain, VkStructureType type) {
  VkBaseInStructure head{.pNext = static_cast<const VkBaseInStructure*>(chain)};
  VkBaseInStructure* before = copy_up_to(arena, head, type);
  if (before == nullptr) return false;
  before->pNext = before->pNext->pNext;
  chain = head.pNext;
  return true;
}

}  // namespace shadermend::layer
