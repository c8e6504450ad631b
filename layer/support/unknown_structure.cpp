#include "support/unknown_structure.hpp"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <new>

namespace shadermend::layer {

// The bytes go through a pipe, since the kernel answers a read of a protected page with an error.
void* copy_unknown_structure(Arena& arena, const void* structure) {
  // No page is smaller, and a pipe holds at least this.
  constexpr std::size_t kBytes = 4096;
  auto* const copy = arena.copy_array<std::byte>(nullptr, 0, kBytes);
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0) throw std::bad_alloc();
  const auto start = reinterpret_cast<std::uintptr_t>(structure);
  const auto copy_part = [&](std::size_t offset, std::size_t bytes) {
    // Not write(), in which a sanitizer would object to the bytes past the structure.
    return ::syscall(SYS_write, ends[1], start + offset, bytes) == static_cast<long>(bytes) &&
           ::read(ends[0], copy + offset, bytes) == static_cast<ssize_t>(bytes);
  };
  const std::size_t in_page = kBytes - start % kBytes;
  // A structure cannot reach into a page that is not there.
  const bool is_copied =
      copy_part(0, in_page) && (copy_part(in_page, kBytes - in_page) || errno == EFAULT);
  ::close(ends[0]);
  ::close(ends[1]);
  if (!is_copied) throw std::bad_alloc();
  return copy;
}

}  // namespace shadermend::layer
