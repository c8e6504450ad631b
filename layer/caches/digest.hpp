#pragma once

#include <cstdint>
#include <span>

#include "device/device.hpp"

namespace shadermend::layer {

// Of all that decides what code the driver gets on this device.
std::uint64_t digest_of(const Device& device);
// The same, but new in each launch while there is a dump.
std::uint64_t binary_digest_of(const Device& device);

// Changes a key of the driver's, so that what was stored under other settings no longer matches.
void mix_into(std::span<std::uint8_t> key, std::uint64_t digest);

}  // namespace shadermend::layer
