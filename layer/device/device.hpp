// The layer's state for one VkDevice.
#pragma once

#include "device/physical_device.hpp"
#include "support/handle_map.hpp"

namespace shadermend {
struct PipelineRecord;
}

namespace shadermend::layer {

struct BarrierState;
struct BinaryNeeds;
class Diagnosis;
class HostFeed;
struct Identifiers;
struct KeptModule;
struct LibraryState;
class LiveDevice;
class Shortcuts;
struct VariantState;

struct Device {
  static Device& of(const void* dispatchable);

  bool active() const { return physical != nullptr && engine().active(); }
  const Engine& engine() const { return *physical->engine; }
  const Log& log() const { return *physical->instance.log; }

  // The allocator that Vulkan uses for an object: its own, else its device's, else its instance's.
  const VkAllocationCallbacks* allocator_or(const VkAllocationCallbacks* own) const {
    if (own != nullptr) return own;
    if (allocator) return &*allocator;
    return physical->instance.allocator ? &*physical->instance.allocator : nullptr;
  }

  Context context(const PipelineState& pipeline = {}) const {
    return {features,        pipeline,        robust_buffers,
            instrumentation, no_array_length, max_uniform_range};
  }

  VkDevice handle = VK_NULL_HANDLE;
  // For the layer's own calls, which no hook sees.
  DeviceCommands next;
  PFN_vkGetDeviceProcAddr forward_to = nullptr;  // As in Instance::forwarding.
  HookChains<Device> hooks;
  std::shared_ptr<Shortcuts> shortcuts;  // Null unless the device is active.
  // Null while nothing is configured, and then the rest is unused.
  const PhysicalDevice* physical = nullptr;
  std::optional<VkAllocationCallbacks> allocator;

  Features features;
  bool robust_buffers = false;
  bool no_array_length = false;
  Word max_uniform_range = 0;
  VkPhysicalDeviceSubgroupSizeControlProperties subgroup_limits{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES};
  Word subgroup_size = 0;  // Like the limits, known only if subgroups can be controlled.
  CoarseShading coarse_shading = CoarseShading::None;

  // Null unless the device is active.
  std::shared_ptr<LibraryState> libraries;
  // It can have pipeline libraries with changed code, whose create-infos are then kept.
  bool keeps_libraries = false;
  // Null unless a configured patch depends on state that comes only with a draw.
  std::shared_ptr<VariantState> variants;

  // Null unless a configured patch asks about layouts, or reads what the host feeds it.
  std::shared_ptr<HostFeed> feed;

  // Null unless some shader may get `command-barrier`.
  std::shared_ptr<BarrierState> barriers;

  // Both are null unless shaders report their faults.
  std::shared_ptr<Diagnosis> diagnosis;
  const Instrumentation* instrumentation = nullptr;

  // Null unless shaders can change while the application runs.
  std::shared_ptr<LiveDevice> live;

  // Null unless pipelines can be created from module identifiers.
  std::shared_ptr<Identifiers> identifiers;

  // Modules that were changed, or that a pipeline could need patched in another way.
  HandleMap<VkShaderModule, const KeptModule> kept_modules;
  // Of pipeline binaries, on a device with `feed` or `barriers`.
  HandleMap<std::uint64_t, const BinaryNeeds> binary_needs;
  // Of modules and shader objects, while there is a dump to record their names in.
  HandleMap<std::uint64_t, const std::uint64_t> module_hashes;
  HandleMap<std::uint64_t, const std::uint64_t> shader_hashes;
  // Of set layouts, pipeline layouts and graphics libraries: their parts of a dump's pipelines.
  HandleMap<std::uint64_t, const PipelineRecord> recorded_sets;
  HandleMap<std::uint64_t, const PipelineRecord> recorded_layouts;
  HandleMap<std::uint64_t, const PipelineRecord> recorded_libraries;
};

inline constinit DispatchMap<Device> devices;

inline Device& Device::of(const void* dispatchable) { return devices.at(dispatchable); }

}  // namespace shadermend::layer
