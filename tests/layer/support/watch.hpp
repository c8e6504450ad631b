// Watches the layer's own use of the heap and of locks, and nobody else's, by redirecting the
// imports of its library. That works under sanitizers too, and needs nothing from the layer.
#pragma once

#include <cstddef>
#include <string>

#include "layer/support/imports.hpp"

namespace shadermend::layer_test {

struct Usage {
  std::size_t allocations = 0;
  std::size_t live_bytes = 0;  // Of the allocations made while watching.
  std::size_t peak_bytes = 0;
  std::size_t locks_taken = 0;
  std::size_t largest_allocation_under_lock = 0;
};

// One at a time. Counts from its construction.
class Watch {
 public:
  explicit Watch(const std::string& library);

  Usage usage() const;
  // The peak and the largest allocation start afresh.
  void forget_extremes();
  // How many of the layer's locks this thread holds.
  int locks_held() const;

  // Fails the allocation that comes after `successes` more, once.
  void fail_after(std::size_t successes);
  // Whether that allocation was reached.
  bool stop_failing();

 private:
  RedirectedImports imports_;
};

}  // namespace shadermend::layer_test
