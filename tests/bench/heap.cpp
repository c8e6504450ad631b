#include "bench/heap.hpp"

#include <malloc.h>

#include <algorithm>
#include <new>

namespace {

struct HeapUsage {
  std::ptrdiff_t held = 0;
  std::ptrdiff_t peak = 0;
};
thread_local HeapUsage* usage = nullptr;

}  // namespace

void* operator new(std::size_t size) {
  void* const block = malloc(size);
  if (!block) throw std::bad_alloc();
  if (usage) {
    usage->held += static_cast<std::ptrdiff_t>(malloc_usable_size(block));
    usage->peak = std::max(usage->peak, usage->held);
  }
  return block;
}

[[gnu::noinline]] void operator delete(void* block) noexcept {
  if (usage) usage->held -= static_cast<std::ptrdiff_t>(malloc_usable_size(block));
  free(block);
}

void operator delete(void* block, std::size_t /*size*/) noexcept { operator delete(block); }

std::size_t shadermend::bench::peak_bytes(const std::function<void()>& work) {
  HeapUsage counted;
  usage = &counted;
  work();
  usage = nullptr;
  return counted.peak;
}
