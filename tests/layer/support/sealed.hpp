// Memory for the arguments of one Vulkan call. Once sealed it is read-only, and afterwards it is
// unmapped: a layer that writes to it, or keeps a pointer into it, crashes the test.
#pragma once

#include <cstddef>
#include <vector>

namespace shadermend::layer_test {

class Sealed {
 public:
  Sealed();
  ~Sealed();
  Sealed(const Sealed&) = delete;
  Sealed& operator=(const Sealed&) = delete;

  template <class T>
  T* put(const T& value) {
    return static_cast<T*>(copy(&value, sizeof(T), alignof(T)));
  }
  template <class T>
  T* put(const std::vector<T>& values) {
    return static_cast<T*>(copy(values.data(), values.size() * sizeof(T), alignof(T)));
  }
  const char* put_text(const char* text);

  // Makes everything read-only, after putting the last value if there is one.
  void seal();
  template <class T>
  const auto* seal(const T& value) {
    const auto* last = put(value);
    seal();
    return last;
  }

 private:
  // Fills downwards from a guard page, so a read past the first value faults.
  void* copy(const void* data, std::size_t bytes, std::size_t alignment);

  char* pages_;
  std::size_t free_;
};

// What an application may leave in a pointer that the specification says is ignored.
template <class T>
const T* wild() {
  return reinterpret_cast<const T*>(std::size_t{8});
}

}  // namespace shadermend::layer_test
