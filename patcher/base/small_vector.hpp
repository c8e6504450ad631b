#pragma once

#include <algorithm>
#include <cstring>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/inline.hpp"
#include "base/workspace.hpp"

namespace shadermend {

// A std::vector that holds its first `Inline` items in itself, and more in a Workspace or on the
// heap. Items are moved as bytes and never destroyed.
template <class T, std::size_t Inline = 8>
class SmallVector {
 public:
  using value_type = T;

  SmallVector() : data_(own()) {}
  explicit SmallVector(Workspace* workspace) : data_(own()), workspace_(workspace) {}
  SmallVector(std::initializer_list<T> items) : SmallVector(items.begin(), items.end()) {}
  template <std::forward_iterator Iterator>
  SmallVector(Iterator first, Iterator last) : data_(own()) {
    append(first, last);
  }
  SmallVector(const SmallVector& other) : SmallVector(other.workspace_) {
    append(other.begin(), other.end());
  }
  SmallVector(SmallVector&& other) noexcept { take(other); }
  SmallVector& operator=(const SmallVector& other) {
    if (this == &other) return *this;
    clear();
    append(other.begin(), other.end());
    return *this;
  }
  SmallVector& operator=(SmallVector&& other) noexcept {
    if (this == &other) return *this;
    release();
    take(other);
    return *this;
  }
  SHADERMEND_INLINE ~SmallVector() {
    static_assert(std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T>);
    release();
  }
  operator std::vector<T>() const { return {begin(), end()}; }
  bool operator==(const SmallVector& other) const { return std::ranges::equal(*this, other); }

  SHADERMEND_INLINE std::size_t size() const { return size_; }
  SHADERMEND_INLINE bool empty() const { return size_ == 0; }
  SHADERMEND_INLINE T* data() { return data_; }
  SHADERMEND_INLINE const T* data() const { return data_; }
  SHADERMEND_INLINE T* begin() { return data_; }
  SHADERMEND_INLINE const T* begin() const { return data_; }
  SHADERMEND_INLINE T* end() { return data_ + size_; }
  SHADERMEND_INLINE const T* end() const { return data_ + size_; }
  SHADERMEND_INLINE T& operator[](std::size_t at) { return data_[checked(at)]; }
  SHADERMEND_INLINE const T& operator[](std::size_t at) const { return data_[checked(at)]; }
  const T& at(std::size_t index) const {
    if (index >= size_) throw std::out_of_range("SmallVector::at");
    return data_[index];
  }
  T& front() { return (*this)[0]; }
  const T& front() const { return (*this)[0]; }
  T& back() { return (*this)[size_ - 1]; }
  const T& back() const { return (*this)[size_ - 1]; }

  SHADERMEND_INLINE void push_back(T item) {
    if (size_ == capacity_) grow(size_ + 1);
    ::new (data_ + size_++) T(item);
  }
  void pop_back() { size_ = checked(size_ - 1); }
  void clear() { size_ = 0; }
  SHADERMEND_INLINE void reserve(std::size_t capacity) {
    if (capacity > capacity_) grow(capacity);
  }
  void resize(std::size_t size) {
    reserve(size);
    if (size > size_) std::uninitialized_value_construct(end(), data_ + size);
    size_ = size;
  }
  // Not of its own items.
  template <std::forward_iterator Iterator>
  void append(Iterator first, Iterator last) {
    const auto count = static_cast<std::size_t>(std::distance(first, last));
    reserve(size_ + count);
    std::uninitialized_copy(first, last, end());
    size_ += count;
  }

 private:
  SHADERMEND_INLINE T* own() { return reinterpret_cast<T*>(own_); }
  SHADERMEND_INLINE std::size_t checked(std::size_t at) const {
#ifdef _GLIBCXX_ASSERTIONS
    if (at >= size_) __builtin_trap();
#endif
    return at;
  }
  SHADERMEND_INLINE void release() {
    if (data_ != own()) Workspace::release(workspace_, data_, capacity_ * sizeof(T));
  }
  void take(SmallVector& other) {
    workspace_ = other.workspace_;
    size_ = std::exchange(other.size_, 0);
    capacity_ = std::exchange(other.capacity_, Inline);
    data_ = std::exchange(other.data_, other.own());
    if (data_ != other.own()) return;
    data_ = own();
    std::memcpy(own_, other.own_, size_ * sizeof(T));
  }
  [[gnu::noinline]] void grow(std::size_t least) {
    const std::size_t capacity = std::max(least, capacity_ + capacity_ / 2 + 16);
    void* const larger = Workspace::allocate(workspace_, capacity * sizeof(T));
    std::memcpy(larger, static_cast<const void*>(data_), size_ * sizeof(T));
    release();
    data_ = static_cast<T*>(larger);
    capacity_ = capacity;
  }

  T* data_;
  std::size_t size_ = 0;
  std::size_t capacity_ = Inline;
  Workspace* workspace_ = nullptr;
  alignas(T) unsigned char own_[std::max<std::size_t>(Inline * sizeof(T), 1)];
};

template <class T, std::size_t Inline>
void sort_and_merge(SmallVector<T, Inline>& items) {
  std::sort(items.begin(), items.end());
  items.resize(std::unique(items.begin(), items.end()) - items.begin());
}

}  // namespace shadermend
