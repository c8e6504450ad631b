// How often something was used in the last moments. Safe from any thread, with no lock.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>

namespace shadermend::layer {

class UseCount {
 public:
  // Half-seconds. They wrap, and only differences matter.
  using Tick = std::uint32_t;
  static Tick now() {
    const auto time = std::chrono::steady_clock::now().time_since_epoch();
    return static_cast<Tick>(time / std::chrono::milliseconds(500)) & kTickMask;
  }

  void add(Tick tick, std::uint64_t uses) {
    std::atomic<std::uint64_t>& bucket = buckets_[tick % buckets_.size()];
    std::uint64_t old = bucket.load(std::memory_order_relaxed);
    while (!bucket.compare_exchange_weak(
        old, (old >> kUseBits == tick ? old : std::uint64_t{tick} << kUseBits) + uses,
        std::memory_order_relaxed)) {
    }
  }

  // In the ticks that end with `last`, and any since.
  std::uint64_t until(Tick last) const {
    std::uint64_t sum = 0;
    for (const std::atomic<std::uint64_t>& bucket : buckets_) {
      const std::uint64_t value = bucket.load(std::memory_order_relaxed);
      const Tick age = (last - static_cast<Tick>(value >> kUseBits)) & kTickMask;
      if (age < buckets_.size() || age > kTickMask - buckets_.size()) {
        sum += value & ((std::uint64_t{1} << kUseBits) - 1);
      }
    }
    return sum;
  }

 private:
  static constexpr unsigned kUseBits = 36;
  static constexpr Tick kTickMask = (Tick{1} << (64 - kUseBits)) - 1;

  // Each holds its tick above its uses.
  std::array<std::atomic<std::uint64_t>, 4> buckets_{};
};

}  // namespace shadermend::layer
