// The host's side of the switches that paint or hide a shader in commands that are already
// recorded: see instrument/shader_switch.hpp.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "channel/host_buffer.hpp"
#include "instrument/shader_switch.hpp"

namespace shadermend::layer {

class Switches {
 public:
  using Slot = std::uint32_t;

  // Null if the device cannot have them, or has no need. Throws std::bad_alloc.
  static std::unique_ptr<Switches> create(const Device& device, const VkDeviceCreateInfo& info);
  explicit Switches(std::unique_ptr<HostBuffer> buffer);

  // One that is off, or nothing if all are taken. The same `hash` tends to get the same slot in
  // each run, and so the same code for the driver's cache. The caller locks for these two.
  std::optional<Slot> take(std::uint64_t hash);
  void release(Slot slot);

  std::uint64_t address_of(Slot slot) const;
  // The next submission sees it.
  void set(Slot slot, const ShaderSwitch& value) const;

 private:
  std::unique_ptr<HostBuffer> buffer_;
  std::vector<bool> taken_;
  std::size_t count_ = 0;
};

}  // namespace shadermend::layer
