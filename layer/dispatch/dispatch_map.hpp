// Finds an instance's or a device's state from any of its dispatchable handles, with no lock.
#pragma once

#include <atomic>
#include <memory>

namespace shadermend::layer {

// It has no destructor, since an application may call Vulkan from its own static destructors.
template <class State>
class DispatchMap {
 public:
  // Slots are reused but never freed, so a reader can always walk the list.
  struct Slot {
    std::atomic<const void*> key{};
    std::atomic<State*> state{};
    std::atomic<Slot*> next{};
  };

  State* find(const void* handle) const {
    const void* key = key_of(handle);
    for (const Slot* slot = &first_; slot; slot = slot->next.load(std::memory_order_acquire)) {
      if (slot->key.load(std::memory_order_acquire) == key) [[likely]] {
        return slot->state.load(std::memory_order_relaxed);
      }
    }
    return nullptr;
  }

  // `handle` must have been added.
  State& at(const void* handle) const { return *find(handle); }

  // `room` becomes the slot if no free one is left. It is made beforehand because the loader
  // cannot be told that an object which the driver has created is not wanted after all.
  void add(const void* handle, std::unique_ptr<Slot> free_set,
           std::unique_ptr<State> owned) noexcept {
    abandon(key_of(handle));
    State* const state = owned.release();
    free_set->state = state;
    Slot* slot = &first_;
    for (State* none = nullptr; !slot->state.compare_exchange_strong(none, state); none = nullptr) {
      Slot* next = nullptr;
      if (slot->next.compare_exchange_strong(next, free_set.get())) {
        slot = free_set.release();
        break;
      }
      slot = next;
    }
    slot->key = key_of(handle);
  }

  std::unique_ptr<State> remove(const void* handle) {
    Slot* slot = &first_;
    while (slot->key != key_of(handle)) slot = slot->next;
    slot->key = nullptr;
    return std::unique_ptr<State>(slot->state.exchange(nullptr));
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const Slot* slot = &first_; slot != nullptr; slot = slot->next) {
      if (State* state = slot->state) visit(*state);
    }
  }

 private:
  // The loader starts each dispatchable object with a pointer that it shares with its parent.
  static const void* key_of(const void* handle) { return *static_cast<void* const*>(handle); }

  // The key of a device that the application never destroyed is free once its instance is gone.
  // Its state is left as it is, since destroying it would call a driver that is gone too.
  void abandon(const void* key) {
    for (Slot* slot = &first_; slot != nullptr; slot = slot->next) {
      if (slot->key == key) slot->key = nullptr;
    }
  }

  Slot first_;
};

}  // namespace shadermend::layer
