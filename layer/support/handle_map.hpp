// What the layer keeps about some of a device's objects.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <type_traits>
#include <unordered_map>

namespace shadermend::layer {

// Handles are pointers or 64-bit integers, depending on their type and the platform.
template <class Handle>
std::uint64_t handle_bits(Handle handle) {
  if constexpr (std::is_pointer_v<Handle>) {
    return reinterpret_cast<std::uintptr_t>(handle);
  } else {
    return handle;
  }
}

// A set that tells with one load that a handle is not in it. It may wrongly say that one is.
class HandleFilter {
 public:
  bool may_hold(std::uint64_t handle) const {
    return counts_[index_of(handle)].load(std::memory_order_relaxed) != 0;
  }
  void add(std::uint64_t handle) { ++counts_[index_of(handle)]; }
  void remove(std::uint64_t handle) { --counts_[index_of(handle)]; }

 private:
  static constexpr unsigned kIndexBits = 11;
  static std::size_t index_of(std::uint64_t handle) {
    return static_cast<std::size_t>((handle * 0x9E3779B97F4A7C15U) >> (64 - kIndexBits));
  }

  std::array<std::atomic<std::uint32_t>, std::size_t{1} << kIndexBits> counts_{};
};

// Safe from any thread. Values are destroyed outside the lock, so they may call the driver.
template <class Handle, class Value>
class HandleMap {
 public:
  using Pointer = std::shared_ptr<Value>;

  Pointer find(Handle handle) const {
    if (!filter_.may_hold(handle_bits(handle))) return nullptr;
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(handle);
    return found == entries_.end() ? nullptr : found->second.value;
  }

  void add(Handle handle, Pointer value) {
    const std::lock_guard lock(mutex_);
    Entry& entry = entries_[handle];
    entry.value.swap(value);
    if (entry.objects++ == 0) filter_.add(handle_bits(handle));
  }

  // Call this before the driver destroys the object: another thread may get its handle at once.
  void remove(Handle handle) {
    if (!filter_.may_hold(handle_bits(handle))) return;
    Pointer removed;
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(handle);
    if (found == entries_.end() || --found->second.objects != 0) return;
    removed.swap(found->second.value);
    entries_.erase(found);
    filter_.remove(handle_bits(handle));
  }

 private:
  struct Entry {
    Pointer value;
    std::uint32_t objects = 0;  // A driver may give equal objects one handle.
  };

  HandleFilter filter_;
  mutable std::mutex mutex_;
  std::unordered_map<Handle, Entry> entries_;
};

}  // namespace shadermend::layer
