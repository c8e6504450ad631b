// One device's state for module identifiers.
#pragma once

#include "caches/identifier_store.hpp"
#include "device/device.hpp"

namespace shadermend::layer {

struct Identifiers {
  Identifiers(std::uint64_t settings, std::uint64_t store_name, std::uint64_t driver_build)
      : digest(settings), store(store_name, driver_build) {}

  const std::uint64_t digest;
  IdentifierStore store;
  std::atomic<bool> in_libraries = false;  // Some library was created from an identifier.
};

// Null unless the device has the extension and its code can change. Every identifier is then
// refused. The rest of `device` must be final.
std::shared_ptr<Identifiers> identifiers_for(const Device& device,
                                             const VkDeviceCreateInfo& info) noexcept;

// A fallback needs the code, so once there has been one, identifiers are refused.
void note_rejection(const Device& device) noexcept;
void note_lack_of_memory(const Device& device) noexcept;
// It may have been patched code in a library that came from an identifier, and had no fallback.
void note_failed_pipeline(const Device& device) noexcept;

}  // namespace shadermend::layer
