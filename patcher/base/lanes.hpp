// Sixteen bytes at a time, in the vector type that GCC and Clang have on every processor.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace shadermend {

using Lanes [[gnu::vector_size(16)]] = std::uint8_t;
using SignedLanes [[gnu::vector_size(16)]] = std::int8_t;
inline constexpr std::uint32_t kLanes = sizeof(Lanes);

inline void load_lanes(Lanes& lanes, const std::uint8_t* bytes) {
  std::memcpy(&lanes, bytes, sizeof lanes);
}

// Bit n is the top bit of lane n.
inline std::uint32_t top_bits(const Lanes& lanes) {
#ifdef __SSE2__
  using Characters [[gnu::vector_size(16)]] = char;
  return static_cast<std::uint32_t>(__builtin_ia32_pmovmskb128(Characters(lanes)));
#else
  std::array<std::uint64_t, 2> halves;
  std::memcpy(halves.data(), &lanes, sizeof lanes);
  const auto gather = [](std::uint64_t half) {
    return static_cast<std::uint32_t>((half & 0x8080808080808080) * 0x0002040810204081 >> 56);
  };
  return gather(halves[0]) | gather(halves[1]) << 8;
#endif
}

}  // namespace shadermend
