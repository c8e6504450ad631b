// What the layer puts before the driver's bytes in a binary, which has no code that it could read.
#pragma once

#include <cstring>
#include <optional>

#include "pass/context.hpp"

namespace shadermend::layer {

// It comes first, so that a driver without the layer refuses the binary too.
struct BinaryHeader {
  static constexpr std::uint32_t kMagic = 0x646E6D73;  // "smnd"

  static BinaryHeader of(HostInputs inputs, HostActions actions, std::uint64_t digest) {
    return {kMagic, static_cast<std::uint16_t>(inputs.bits()),
            static_cast<std::uint16_t>(actions.bits()), digest};
  }
  // Nothing if those bytes start with none.
  static std::optional<BinaryHeader> read(const void* data, std::size_t size) {
    BinaryHeader header;
    if (size < sizeof header) return std::nullopt;
    std::memcpy(&header, data, sizeof header);
    return header.magic == kMagic ? std::optional(header) : std::nullopt;
  }

  HostInputs inputs() const { return HostInputs::from_bits(input_bits); }
  HostActions actions() const { return HostActions::from_bits(action_bits); }

  std::uint32_t magic = kMagic;
  std::uint16_t input_bits = 0;
  std::uint16_t action_bits = 0;
  std::uint64_t digest = 0;  // Of the settings.
};
static_assert(sizeof(BinaryHeader) == 16, "the driver's part must stay aligned to 16 bytes");

}  // namespace shadermend::layer
