#include "support/arena.hpp"

#include <new>
#include <utility>

namespace shadermend::layer {

Arena::~Arena() {
  while (last_ != nullptr) {
    Block* block = std::exchange(last_, last_->previous);
    if (callbacks_.pfnFree != nullptr) {
      callbacks_.pfnFree(callbacks_.pUserData, block);
    } else {
      ::operator delete(block);
    }
  }
}

void* Arena::allocate(std::size_t bytes) {
  const std::size_t size = sizeof(Block) + bytes;
  void* memory = callbacks_.pfnAllocation != nullptr
                     ? callbacks_.pfnAllocation(callbacks_.pUserData, size, alignof(Block), scope_)
                     : ::operator new(size);
  if (memory == nullptr) throw std::bad_alloc();
  last_ = new (memory) Block{last_};
  return last_ + 1;
}

}  // namespace shadermend::layer
