// A map for the commands that bind: a look-up takes no lock and writes nothing.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <utility>
#include <vector>

namespace shadermend::layer {

// Safe from any thread, so long as no handle is looked up while it is being removed, which Vulkan
// forbids too. Values are destroyed outside the lock, so they may call the driver.
template <class Value, unsigned BucketBits>
class BindMap {
 public:
  // Null if there is none.
  [[gnu::always_inline]] const Value* find(std::uint64_t handle) const {
    const Node* node = handle != 0 ? node_of(handle, handle) : nullptr;
    return node != nullptr ? &node->value : nullptr;
  }

  // A driver may give equal objects one handle. Then the first value stays, and this returns false.
  // Throws std::bad_alloc.
  bool add(std::uint64_t handle, Value value) {
    const std::lock_guard lock(mutex_);
    if (Node* known = node_of(handle, handle)) {
      ++known->objects;
      return false;
    }
    Node* node = node_of(handle, 0);
    if (node == nullptr) {
      node = &nodes_.emplace_back();
      std::atomic<Node*>& bucket = buckets_[index_of(handle)];
      node->next = bucket.load(std::memory_order_relaxed);
      bucket.store(node, std::memory_order_release);
    }
    node->value = std::move(value);
    node->objects = 1;
    node->handle.store(handle, std::memory_order_release);
    return true;
  }

  // Returns its value, or an empty one while other objects have the handle.
  Value remove(std::uint64_t handle) {
    const std::lock_guard lock(mutex_);
    Node* const node = handle != 0 ? node_of(handle, handle) : nullptr;
    if (node == nullptr || --node->objects != 0) return {};
    node->handle.store(0, std::memory_order_relaxed);
    return std::exchange(node->value, {});
  }

  // While this is held, a handle may be looked up that another thread could be removing.
  [[nodiscard]] std::unique_lock<std::mutex> hold() const { return std::unique_lock(mutex_); }

  // Throws std::bad_alloc.
  std::vector<Value> values() const {
    std::vector<Value> all;
    const std::lock_guard lock(mutex_);
    for (const Node& node : nodes_) {
      if (node.handle.load(std::memory_order_relaxed) != 0) all.push_back(node.value);
    }
    return all;
  }

  // Only while no other thread uses the map.
  void clear() {
    for (Node& node : nodes_) {
      node.handle = 0;
      node.value = {};
    }
  }

 private:
  // A node stays in its bucket for good, so a reader can always walk on. Handle 0 marks it free.
  struct Node {
    std::atomic<std::uint64_t> handle{0};
    Node* next = nullptr;
    Value value;
    std::uint32_t objects = 0;
  };

  static std::size_t index_of(std::uint64_t handle) {
    return static_cast<std::size_t>((handle * 0x9E3779B97F4A7C15U) >> (64 - BucketBits));
  }

  [[gnu::always_inline]] Node* node_of(std::uint64_t neighbour, std::uint64_t handle) const {
    Node* node = buckets_[index_of(neighbour)].load(std::memory_order_acquire);
    while (node != nullptr && node->handle.load(std::memory_order_acquire) != handle) {
      node = node->next;
    }
    return node;
  }

  std::array<std::atomic<Node*>, std::size_t{1} << BucketBits> buckets_{};
  mutable std::mutex mutex_;
  std::deque<Node> nodes_;
};

}  // namespace shadermend::layer
