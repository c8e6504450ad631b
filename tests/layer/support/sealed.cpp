#include "layer/support/sealed.hpp"

#include <sys/mman.h>

#include <cstring>
#include <stdexcept>

namespace shadermend::layer_test {
namespace {

// A multiple of every page size. The guard is as large again.
constexpr std::size_t kCapacity = std::size_t{64} << 10;

}  // namespace

Sealed::Sealed()
    : pages_(static_cast<char*>(
          mmap(nullptr, 2 * kCapacity, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))),
      free_(kCapacity) {
  if (pages_ == MAP_FAILED || mprotect(pages_, kCapacity, PROT_READ | PROT_WRITE) != 0) {
    throw std::runtime_error("cannot map pages");
  }
}

Sealed::~Sealed() { munmap(pages_, 2 * kCapacity); }

const char* Sealed::put_text(const char* text) {
  return static_cast<const char*>(copy(text, std::strlen(text) + 1, 1));
}

void* Sealed::copy(const void* data, std::size_t bytes, std::size_t alignment) {
  if (bytes > free_) throw std::length_error("too many arguments to seal");
  free_ = (free_ - bytes) / alignment * alignment;
  return bytes == 0 ? pages_ + free_ : std::memcpy(pages_ + free_, data, bytes);
}

void Sealed::seal() {
  if (mprotect(pages_, kCapacity, PROT_READ) != 0) throw std::runtime_error("cannot seal pages");
}

}  // namespace shadermend::layer_test
