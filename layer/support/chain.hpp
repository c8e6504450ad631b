// Reads pNext chains, and edits copies of them: the application's may be in read-only memory.
#pragma once

#include <vulkan/vulkan_core.h>

#include "support/arena.hpp"

namespace shadermend::layer {

template <class T = VkBaseInStructure>
const T* find_in_chain(const void* chain, VkStructureType type) {
  const auto* link = static_cast<const VkBaseInStructure*>(chain);
  while (link != nullptr && link->sType != type) link = link->pNext;
  return reinterpret_cast<const T*>(link);
}

// 0 for a structure that this build does not know.
std::size_t structure_size(VkStructureType type);

// Points `chain` at a copy of itself as far as its structure of `type`, and returns the copy of
// that one. Null, with `chain` as it was, if there is none or it follows one of unknown size.
void* edit_in_chain(Arena& arena, const void*& chain, VkStructureType type);

// Likewise, as a last resort, and also past those: each is copied with the bytes that follow it,
// which are more than any input structure has. So it is null only if there is none of `type`.
void* edit_past_unknown(Arena& arena, const void*& chain, VkStructureType type);

// As edit_in_chain(), but leaves that structure out. Returns whether it could.
bool remove_from_chain(Arena& arena, const void*& chain, VkStructureType type);

template <class T>
void add_to_chain(Arena& arena, const void*& chain, T structure) {
  structure.pNext = const_cast<void*>(chain);  // Some input structures declare it without const.
  chain = arena.copy(structure);
}

// A structure that a query has filled in.
template <class T>
T* find_in_output(void* chain, VkStructureType type) {
  return const_cast<T*>(find_in_chain<T>(chain, type));
}

}  // namespace shadermend::layer
