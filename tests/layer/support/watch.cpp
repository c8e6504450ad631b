#include "layer/support/watch.hpp"

#include <pthread.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <new>
#include <optional>
#include <unordered_map>

namespace shadermend::layer_test {
namespace {

struct Ledger {
  std::mutex mutex;
  Usage usage;
  std::unordered_map<void*, std::size_t> blocks;
  std::optional<std::size_t> failing_allocation;
} ledger;
thread_local int held_locks = 0;

template <class Allocate>
void* counted(std::size_t bytes, Allocate allocate) {
  const std::lock_guard lock(ledger.mutex);
  Usage& usage = ledger.usage;
  if (ledger.failing_allocation == usage.allocations++) return nullptr;
  if (held_locks > 0) {
    usage.largest_allocation_under_lock = std::max(usage.largest_allocation_under_lock, bytes);
  }
  void* block = allocate();
  ledger.blocks[block] = bytes;
  usage.live_bytes += bytes;
  usage.peak_bytes = std::max(usage.peak_bytes, usage.live_bytes);
  return block;
}

void forget(void* block) {
  const std::lock_guard lock(ledger.mutex);
  if (const auto node = ledger.blocks.extract(block)) ledger.usage.live_bytes -= node.mapped();
}

void* watched_malloc(std::size_t bytes) {
  return counted(bytes, [&] { return std::malloc(bytes); });
}
void* watched_aligned_alloc(std::size_t alignment, std::size_t bytes) {
  return counted(bytes, [&] { return std::aligned_alloc(alignment, bytes); });
}
void* watched_calloc(std::size_t count, std::size_t size) {
  return counted(count * size, [&] { return std::calloc(count, size); });
}
void* watched_realloc(void* block, std::size_t bytes) {
  forget(block);
  return counted(bytes, [&] { return std::realloc(block, bytes); });
}
void watched_free(void* block) {
  forget(block);
  std::free(block);
}

// A sanitizer's operator new takes the place of the one that is linked into the layer.
void* watched_new_nothrow(std::size_t bytes) {
  return counted(bytes, [&] { return ::operator new(bytes); });
}
void* watched_new(std::size_t bytes) {
  if (void* block = watched_new_nothrow(bytes)) return block;
  throw std::bad_alloc();
}
void watched_delete(void* block) {
  forget(block);
  ::operator delete(block);
}

template <class Lock, int (*acquire)(Lock*)>
int watched_lock(Lock* lock) {
  ++held_locks;
  const int error = acquire(lock);
  const std::lock_guard guard(ledger.mutex);
  ++ledger.usage.locks_taken;
  return error;
}
template <class Lock, int (*release)(Lock*)>
int watched_unlock(Lock* lock) {
  --held_locks;
  return release(lock);
}

RedirectedImports::Replacements watchers() {
  return {
      {"malloc", address(watched_malloc)},
      {"aligned_alloc", address(watched_aligned_alloc)},
      {"calloc", address(watched_calloc)},
      {"realloc", address(watched_realloc)},
      {"free", address(watched_free)},
      {"_Znwm", address(watched_new)},
      {"_Znam", address(watched_new)},
      {"_ZnwmRKSt9nothrow_t", address(watched_new_nothrow)},
      {"_ZdlPv", address(watched_delete)},
      {"_ZdlPvm", address(watched_delete)},
      {"_ZdaPv", address(watched_delete)},
      {"_ZdaPvm", address(watched_delete)},
      {"pthread_mutex_lock", address(&watched_lock<pthread_mutex_t, pthread_mutex_lock>)},
      {"pthread_mutex_unlock", address(&watched_unlock<pthread_mutex_t, pthread_mutex_unlock>)},
      {"pthread_rwlock_rdlock", address(&watched_lock<pthread_rwlock_t, pthread_rwlock_rdlock>)},
      {"pthread_rwlock_wrlock", address(&watched_lock<pthread_rwlock_t, pthread_rwlock_wrlock>)},
      {"pthread_rwlock_unlock", address(&watched_unlock<pthread_rwlock_t, pthread_rwlock_unlock>)},
  };
}

}  // namespace

Watch::Watch(const std::string& library) : imports_(library, watchers()) {
  ledger.usage = {};
  ledger.blocks.clear();
  ledger.failing_allocation.reset();
}

Usage Watch::usage() const {
  const std::lock_guard lock(ledger.mutex);
  return ledger.usage;
}

void Watch::forget_extremes() {
  ledger.usage.peak_bytes = ledger.usage.live_bytes;
  ledger.usage.largest_allocation_under_lock = 0;
}

int Watch::locks_held() const { return held_locks; }

void Watch::fail_after(std::size_t successes) {
  ledger.failing_allocation = ledger.usage.allocations + successes;
}

bool Watch::stop_failing() {
  return std::exchange(ledger.failing_allocation, std::nullopt) < ledger.usage.allocations;
}

}  // namespace shadermend::layer_test
