#include "base/workspace.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>
#include <functional>
#include <memory>
#include <new>
#include <utility>

#if defined(__SANITIZE_ADDRESS__)
#define SHADERMEND_ASAN
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define SHADERMEND_ASAN
#endif
#endif

namespace shadermend {

// Its memory follows it.
struct alignas(std::max_align_t) Workspace::Buffer {
  std::size_t bytes;
};

namespace {

// AddressSanitizer sees only the heap's blocks.
#ifdef SHADERMEND_ASAN
constexpr bool kUsesBuffers = false;
#else
constexpr bool kUsesBuffers = true;
#endif

struct alignas(64) KeptBuffer {
  std::atomic<Workspace::Buffer*> buffer{nullptr};
};
constinit std::array<KeptBuffer, Workspace::kMostKept> kept_buffers;

// Each thread starts at a place of its own, chosen by its stack, and so tends to get the buffer
// that is in its processor's cache.
std::atomic<Workspace::Buffer*>& kept_buffer(std::size_t attempt) {
  const auto stack = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  const std::uint32_t first = static_cast<std::uint32_t>(stack >> 20) * 0x9E3779B9U >> 24;
  return kept_buffers[(first + attempt) % kept_buffers.size()].buffer;
}

Workspace::Buffer* take_kept_buffer() {
  for (std::size_t attempt = 0; attempt < kept_buffers.size(); ++attempt) {
    std::atomic<Workspace::Buffer*>& place = kept_buffer(attempt);
    if (place.load(std::memory_order_relaxed) == nullptr) continue;
    if (Workspace::Buffer* const buffer = place.exchange(nullptr)) return buffer;
  }
  return nullptr;
}

// There are four sizes to each doubling.
struct BlockSize {
  explicit constexpr BlockSize(std::size_t wanted) {
    const std::size_t shift = std::bit_width((wanted - 1) | 127) - 3;
    const std::size_t steps = ((wanted - 1) >> shift) + 1;
    bytes = steps << shift;
    index = (shift - 4) * 4 + steps;
  }
  std::size_t bytes;
  std::size_t index;
};
static_assert(BlockSize(Workspace::kLargest).index < 64);

[[gnu::destructor]] void free_kept_buffers_at_unload() { Workspace::free_kept(); }

}  // namespace

Workspace::Workspace(std::size_t expected_bytes) {
  if (!kUsesBuffers) return;
  const std::size_t bytes = std::min(expected_bytes, kLargest);
  buffer_ = take_kept_buffer();
  if (buffer_ == nullptr || buffer_->bytes < bytes) {
    ::operator delete(buffer_);
    buffer_ = new (::operator new(sizeof(Buffer) + bytes)) Buffer{bytes};
  }
  next_ = reinterpret_cast<std::byte*>(buffer_ + 1);
  end_ = next_ + buffer_->bytes;
}

Workspace::~Workspace() {
  for (std::size_t attempt = 0; attempt < kept_buffers.size(); ++attempt) {
    Buffer* none = nullptr;
    if (kept_buffer(attempt).compare_exchange_strong(none, buffer_)) return;
  }
  ::operator delete(buffer_);
}

void* Workspace::allocate(Workspace* workspace, std::size_t bytes) {
  if (workspace != nullptr && bytes <= kLargest) {
    const BlockSize size(bytes);
    if (void*& first = workspace->released_[size.index]) {
      return std::exchange(first, *static_cast<void**>(first));
    }
    if (size.bytes <= static_cast<std::size_t>(workspace->end_ - workspace->next_)) {
      return std::exchange(workspace->next_, workspace->next_ + size.bytes);
    }
  }
  void* const block = ::operator new(bytes);
  prefer_huge_pages(block, bytes);
  return block;
}

void Workspace::release(Workspace* workspace, void* block, std::size_t bytes) noexcept {
  const std::less<const void*> before;
  if (workspace == nullptr || before(block, workspace->buffer_) ||
      !before(block, workspace->end_)) {
    return ::operator delete(block);
  }
  void*& first = workspace->released_[BlockSize(bytes).index];
  first = new (block) void*(first);
}

void Workspace::free_kept() noexcept {
  for (KeptBuffer& kept : kept_buffers) ::operator delete(kept.buffer.exchange(nullptr));
}

void prefer_huge_pages(void* block, std::size_t bytes) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  if (std::align(kHugePage, kHugePage, block, bytes) == nullptr) return;
  madvise(block, bytes - bytes % kHugePage, MADV_HUGEPAGE);  // Only advice: it may fail.
}

}  // namespace shadermend
