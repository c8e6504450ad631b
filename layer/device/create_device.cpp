#include "barriers/barrier_state.hpp"
#include "base/workspace.hpp"
#include "bindings/host_feed.hpp"
#include "caches/identifiers.hpp"
#include "commands/shortcuts.hpp"
#include "commands/table.hpp"
#include "device/device.hpp"
#include "device/features.hpp"
#include "device/lifetime.hpp"
#include "diagnosis/lifetime.hpp"
#include "live/lifetime.hpp"
#include "pipelines/pipeline_library.hpp"
#include "support/arrays.hpp"
#include "variants/variants.hpp"

namespace shadermend::layer {
namespace {

struct Bypass {
  std::string_view extension;
  std::string_view consequence;
};

// Ways past the layer that it does not cover.
constexpr Bypass kBypasses[] = {
    {"VK_AMDX_shader_enqueue", "code given inline to execution graphs is not patched"},
    {"VK_ARM_data_graph", "code given inline to data graphs is not patched"},
};

void warn_of_bypasses(const Log& log, const VkDeviceCreateInfo& info) {
  for (const Bypass& bypass : kBypasses) {
    if (!enables_extension(info, bypass.extension)) continue;
    log.warn("the application enables " + std::string(bypass.extension) + ": " +
             std::string(bypass.consequence));
  }
}

// What a device would return that really lacked what the rules hide.
VkResult check_hidden_parts(const Device& device, const VkDeviceCreateInfo& info) {
  const auto refuse = [&](std::string_view name, VkResult result) {
    device.log().warn("the application requires " + std::string(name) + ", which a rule hides");
    return result;
  };
  const HiddenParts& hidden = device.physical->hidden;
  for (const char* name : array_of(info.ppEnabledExtensionNames, info.enabledExtensionCount)) {
    if (hidden.has_extension(name)) return refuse(name, VK_ERROR_EXTENSION_NOT_PRESENT);
  }
  const std::string_view feature = hidden.feature_in(info);
  return feature.empty() ? VK_SUCCESS : refuse(feature, VK_ERROR_FEATURE_NOT_PRESENT);
}

std::string names_of(Features features, Features except) {
  std::string names;
  for (std::size_t i = 0; i < kFeatureNames.size(); ++i) {
    if (!features.has(static_cast<Feature>(i)) || except.has(static_cast<Feature>(i))) continue;
    names += (names.empty() ? "" : ", ") + std::string(kFeatureNames[i]);
  }
  return names;
}

// All that can run out of memory, done before the driver has created anything.
void prepare(Device& device, Arena& arena, VkDeviceCreateInfo& info) {
  const PhysicalDevice& physical = *device.physical;
  warn_of_bypasses(device.log(), info);
  device.coarse_shading = enabled_coarse_shading(info);
  device.shortcuts = std::make_shared<Shortcuts>();
  device.libraries = std::make_shared<LibraryState>(info);
  device.keeps_libraries =
      device.engine().live() || (device.engine().may_change_code() &&
                                 enables_extension(info, VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME));
  device.feed = HostFeed::create(device, info);
  Features wanted = device.engine().wants();
  if (device.feed) wanted |= device.feed->wants();
  // Vulkan forbids enabling the feature beside its forerunner.
  if (enables_extension(info, VK_EXT_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME)) {
    wanted.remove(Feature::BufferDeviceAddress);
  }
  enable_features(physical, wanted, arena, info);
  device.features = enabled_features(physical, info);
  device.variants = variant_state_for(device, info);
  device.robust_buffers = has_robust_buffers(info);
  device.max_uniform_range = physical.properties.limits.maxUniformBufferRange;
  // A heap can map a buffer by its address alone, and 64-bit indices reach past a 32-bit length.
  device.no_array_length = enables_extension(info, "VK_EXT_descriptor_heap") ||
                           enables_extension(info, "VK_EXT_shader_64bit_indexing");
  if (device.features.has_any({Feature::SubgroupSizeControl, Feature::FullSubgroups})) {
    VkPhysicalDeviceSubgroupProperties subgroups{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    physical.query_properties(&subgroups);
    physical.query_properties(&device.subgroup_limits);
    device.subgroup_size = subgroups.subgroupSize;
  }
  if (device.engine().may_apply("command-barrier"))
    device.barriers = std::make_shared<BarrierState>();
}

}  // namespace

VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice physical,
                                             const VkDeviceCreateInfo* info,
                                             const VkAllocationCallbacks* allocator,
                                             VkDevice* handle) try {
  Instance& instance = instances.at(physical);
  auto* loader = find_layer_link<VkLayerDeviceCreateInfo>(
      info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
  if (loader == nullptr) return VK_ERROR_INITIALIZATION_FAILED;
  const VkLayerDeviceLink link = *loader->u.pLayerInfo;
  loader->u.pLayerInfo = link.pNext;
  const auto create = reinterpret_cast<PFN_vkCreateDevice>(
      link.pfnNextGetInstanceProcAddr(instance.handle, "vkCreateDevice"));

  auto device = std::make_unique<Device>();
  auto slot = std::make_unique<DispatchMap<Device>::Slot>();
  allocator = device_allocator(instance, allocator);
  if (allocator != nullptr) device->allocator = *allocator;
  if (instance.configuration) {
    device->physical = &physical_device_of(instance, physical);
    device->physical->warn_of_unknown_extensions();
    if (const VkResult result = check_hidden_parts(*device, *info); result != VK_SUCCESS)
      return result;
  }

  Arena arena(device->active() ? device->allocator_or(nullptr) : nullptr);
  VkDeviceCreateInfo edited = *info;
  Features asked;
  std::string added;
  if (device->active()) {
    asked = enabled_features(*device->physical, *info);
    prepare(*device, arena, edited);
    added = names_of(device->features, asked);
    if (!added.empty()) device->log().debug("enabling for the patches: " + added);
  }

  // The loader passes itself a pointer in `handle`, which a failure further down may clear.
  VkDevice from_loader = *handle;
  VkResult result = create(physical, added.empty() ? info : &edited, allocator, handle);
  if (result != VK_SUCCESS && !added.empty()) {
    device->log().warn("the driver refused a device with " + added + " (VkResult " +
                       std::to_string(result) +
                       "); trying as the application asked, so patches that need them decline");
    device->features = asked;
    *handle = from_loader;
    loader->u.pLayerInfo = link.pNext;
    result = create(physical, info, allocator, handle);
  }
  if (result != VK_SUCCESS) return result;

  device->handle = *handle;
  device->next.load(*handle, link.pfnNextGetDeviceProcAddr);
  if (device->feed) device->feed->start();
  start_diagnosis(*device, *info);
  device->identifiers = identifiers_for(*device, *info);
  start_live(*device, *info);
  device->hooks.link(device_hook_table(), *device, [&](const char* name) {
    return link.pfnNextGetDeviceProcAddr(*handle, name);
  });
  if (device->shortcuts) device->shortcuts->open(*device);
  if (instance.configuration) instance.summary_due = true;
  devices.add(*handle, std::move(slot), std::move(device));
  return VK_SUCCESS;
} catch (const std::bad_alloc&) {
  return VK_ERROR_OUT_OF_HOST_MEMORY;
}

VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice handle, const VkAllocationCallbacks* allocator) {
  if (handle == VK_NULL_HANDLE) return;
  end_live(devices.at(handle));
  const std::unique_ptr<Device> device = devices.remove(handle);
  if (device->physical != nullptr)
    allocator = device_allocator(device->physical->instance, allocator);
  device->libraries.reset();  // One that the application has leaked may hold a layout of the feed.
  device->feed.reset();
  end_diagnosis(*device);
  device->next.DestroyDevice(handle, allocator);
  Workspace::free_kept();
}

}  // namespace shadermend::layer
