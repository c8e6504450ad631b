// The layer's state for one VkInstance.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>

#include "commands/hook.hpp"
#include "device/messenger.hpp"
#include "dispatch/dispatch_map.hpp"
#include "dispatch/next_layer.hpp"
#include "dispatch/upper_layers.hpp"
#include "engine/engine.hpp"

namespace shadermend::layer {

struct LiveSettings;
class PhysicalDevice;

struct Instance {
  static Instance& of(const void* dispatchable);

  VkInstance handle = VK_NULL_HANDLE;
  InstanceCommands next;
  HookChains<Instance> hooks;
  std::uint32_t api_version = VK_API_VERSION_1_0;
  bool has_properties2_extension = false;
  std::optional<VkAllocationCallbacks> allocator;
  Target application;
  UpperLayers upper_layers;
  // Set if the layer has moved down the chain: the instance as it is known at the old place, and
  // the layer that follows there.
  struct Forwarding {
    VkInstance handle = VK_NULL_HANDLE;
    PFN_vkGetInstanceProcAddr next = nullptr;
  } forwarding;

  Messengers messengers;
  std::optional<Log> log;                      // None if the layer is turned off.
  std::optional<Configuration> configuration;  // None if nothing is configured.
  std::shared_ptr<const LiveSettings> live;    // Null without that setting.

  // Set when a device is created. Many applications first look around with an instance that they
  // throw away, and its summary would call every rule unused.
  std::atomic<bool> summary_due = false;
  pid_t process = 0;
  std::chrono::system_clock::time_point created = std::chrono::system_clock::now();

  std::mutex physical_devices_mutex;
  std::vector<std::shared_ptr<const PhysicalDevice>> physical_devices;
};

inline constinit DispatchMap<Instance> instances;

inline Instance& Instance::of(const void* dispatchable) { return instances.at(dispatchable); }

}  // namespace shadermend::layer
