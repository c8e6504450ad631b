// Memory for one job on one thread, which the next job gets again.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <utility>

namespace shadermend {

// The C library gives large blocks back to the kernel, so each module would fault its pages in
// anew. At most kMostKept buffers of at most kLargest bytes wait between jobs. They belong to no
// thread.
class Workspace {
 public:
  static constexpr std::size_t kLargest = std::size_t{1} << 20;
  static constexpr std::size_t kMostKept = 8;

  explicit Workspace(std::size_t expected_bytes);
  ~Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  // From the heap if `workspace` is null or full. `bytes` is not 0. Throws std::bad_alloc.
  static void* allocate(Workspace* workspace, std::size_t bytes);
  // With the arguments that `block` was allocated with, and before the workspace ends.
  static void release(Workspace* workspace, void* block, std::size_t bytes) noexcept;
  // As std::make_unique does.
  template <class T, class... Arguments>
  auto make(Arguments&&... arguments) {
    const auto give_back = [this](void* block) { release(this, block, sizeof(T)); };
    const auto destroy = [give_back](T* object) {
      object->~T();
      give_back(object);
    };
    std::unique_ptr<void, decltype(give_back)> block(allocate(this, sizeof(T)), give_back);
    ::new (block.get()) T(std::forward<Arguments>(arguments)...);
    return std::unique_ptr<T, decltype(destroy)>(static_cast<T*>(block.release()), destroy);
  }
  // Frees the buffers that wait. That also happens at exit, and when the library is unloaded.
  static void free_kept() noexcept;

  struct Buffer;

 private:
  Buffer* buffer_ = nullptr;
  std::byte* next_ = nullptr;
  std::byte* end_ = nullptr;
  std::array<void*, 64> released_{};  // For each size, a chain through the blocks' first bytes.
};

// For a new block that is about to be filled. If it has several megabytes, that takes fewer faults.
void prefer_huge_pages(void* block, std::size_t bytes);

}  // namespace shadermend
