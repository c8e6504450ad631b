#include "live/switches.hpp"

#include <algorithm>
#include <cstring>

namespace shadermend::layer {
namespace {

constexpr Switches::Slot kSwitchSlots = 1 << 17;

// By pEngineName. These translators record each frame anew, so their shaders can stay as they are.
constexpr std::string_view kRecordEachFrame[] = {"DXVK", "mesa zink", "Damavand"};

}  // namespace

std::unique_ptr<Switches> Switches::create(const Device& device, const VkDeviceCreateInfo& info) {
  const std::string engine = device.physical->instance.application.engine.value_or("");
  if (std::ranges::count(kRecordEachFrame, engine) != 0 ||
      !device.features.has(Feature::BufferDeviceAddress)) {
    return nullptr;
  }
  // On several GPUs, an address needs a feature that the layer does not enable.
  const auto* group = find_in_chain<VkDeviceGroupDeviceCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
  if (group != nullptr && group->physicalDeviceCount > 1) return nullptr;
  auto buffer = HostBuffer::create(device, info, kSwitchSlots * sizeof(ShaderSwitch));
  return buffer ? std::make_unique<Switches>(std::move(buffer)) : nullptr;
}

Switches::Switches(std::unique_ptr<HostBuffer> buffer)
    : buffer_(std::move(buffer)), taken_(kSwitchSlots) {}

std::optional<Switches::Slot> Switches::take(std::uint64_t hash) {
  // Some room is left, which keeps the search short.
  if (count_ >= kSwitchSlots / 8 * 7) return std::nullopt;
  auto slot = static_cast<Slot>((hash ^ hash >> 32) % kSwitchSlots);
  while (taken_[slot]) slot = (slot + 1) % kSwitchSlots;
  taken_[slot] = true;
  ++count_;
  return slot;
}

void Switches::release(Slot slot) {
  set(slot, {});
  taken_[slot] = false;
  --count_;
}

std::uint64_t Switches::address_of(Slot slot) const {
  return buffer_->address() + std::uint64_t{slot} * sizeof(ShaderSwitch);
}

void Switches::set(Slot slot, const ShaderSwitch& value) const {
  std::memcpy(static_cast<ShaderSwitch*>(buffer_->mapped()) + slot, &value, sizeof value);
}

}  // namespace shadermend::layer
