#include "live/heap_allocator.hpp"

#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace shadermend::layer {
namespace {

VKAPI_ATTR void* VKAPI_CALL heap_allocate(void* /*user*/, std::size_t size, std::size_t alignment,
                                          VkSystemAllocationScope /*scope*/) {
  void* block = nullptr;
  return posix_memalign(&block, std::max(alignment, sizeof block), size) == 0 ? block : nullptr;
}

VKAPI_ATTR void VKAPI_CALL heap_free(void* /*user*/, void* block) { std::free(block); }

VKAPI_ATTR void* VKAPI_CALL heap_reallocate(void* user, void* old, std::size_t size,
                                            std::size_t alignment, VkSystemAllocationScope scope) {
  void* const block = size != 0 ? heap_allocate(user, size, alignment, scope) : nullptr;
  if (block != nullptr && old != nullptr) {
    std::memcpy(block, old, std::min(size, malloc_usable_size(old)));
  }
  if (block != nullptr || size == 0) heap_free(user, old);
  return block;
}

}  // namespace

const VkAllocationCallbacks& heap_allocator() {
  static constexpr VkAllocationCallbacks kHeap{nullptr, heap_allocate, heap_reallocate, heap_free};
  return kHeap;
}

}  // namespace shadermend::layer
