#pragma once

#include "device/device.hpp"

namespace shadermend::layer {

// While there is a dump, notes in `hashes` which code the new object holds.
void expect_name(const Device& device, HandleMap<std::uint64_t, const std::uint64_t>& hashes,
                 std::uint64_t handle, Words code) noexcept;

// Inline code has no object, and is named in its stage's chain.
void record_chained_name(const Device& device, const void* chain, Words code) noexcept;

}  // namespace shadermend::layer
