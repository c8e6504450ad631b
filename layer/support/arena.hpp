// Memory for copies of Vulkan structures, from the application's allocator if it has one.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstddef>
#include <memory>
#include <type_traits>

namespace shadermend::layer {

// It allocates nothing until asked, and frees everything when destroyed. Throws std::bad_alloc.
class Arena {
 public:
  explicit Arena(const VkAllocationCallbacks* callbacks,
                 VkSystemAllocationScope scope = VK_SYSTEM_ALLOCATION_SCOPE_COMMAND)
      : callbacks_(callbacks != nullptr ? *callbacks : VkAllocationCallbacks{}), scope_(scope) {}
  ~Arena();
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  void* allocate(std::size_t bytes);

  // `items`, and after them `spare` zeroed ones.
  template <class T>
  T* copy_array(const T* items, std::size_t count, std::size_t spare = 0) {
    static_assert(std::is_trivially_destructible_v<T>);
    T* copies = static_cast<T*>(allocate((count + spare) * sizeof(T)));
    std::uninitialized_value_construct_n(std::uninitialized_copy_n(items, count, copies), spare);
    return copies;
  }

  template <class T>
  T* copy(const T& item) {
    return copy_array(&item, 1);
  }

 private:
  struct alignas(std::max_align_t) Block {
    Block* previous;
  };

  VkAllocationCallbacks callbacks_;
  VkSystemAllocationScope scope_;
  Block* last_ = nullptr;
};

}  // namespace shadermend::layer
