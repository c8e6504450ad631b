// The settings' digest, and the device properties by which applications judge their stored caches.
#include "caches/digest.hpp"

#include "base/digest.hpp"
#include "bindings/host_feed.hpp"
#include "commands/table.hpp"
#include "instrument/instrument.hpp"
#include "live/live_device.hpp"
#include "variants/variants.hpp"

namespace shadermend::layer {
namespace {

// A dump or a live device must see every shader, so no binary from an earlier launch may match.
std::uint64_t for_binaries(std::uint64_t digest, const Instance& instance, const Engine& engine) {
  const auto launch = static_cast<std::uint64_t>(instance.created.time_since_epoch().count());
  return engine.records_names() || engine.live() ? digest ^ launch : digest;
}

void get_properties(Instance& instance, PFN_vkGetPhysicalDeviceProperties2 next,
                    VkPhysicalDevice handle, VkPhysicalDeviceProperties2* properties) {
  next(handle, properties);

  std::span<std::uint8_t> identifier_key;
  std::span<std::uint8_t> binary_key;
  if (auto* identifiers = find_in_output<VkPhysicalDeviceShaderModuleIdentifierPropertiesEXT>(
          properties->pNext,
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MODULE_IDENTIFIER_PROPERTIES_EXT)) {
    identifier_key = identifiers->shaderModuleIdentifierAlgorithmUUID;
  }
  if (auto* objects = find_in_output<VkPhysicalDeviceShaderObjectPropertiesEXT>(
          properties->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_PROPERTIES_EXT)) {
    binary_key = objects->shaderBinaryUUID;
  }
  if (identifier_key.empty() && binary_key.empty()) return;

  std::uint64_t digest = 0;
  try {
    const Engine& engine = *physical_device_of(instance, handle).engine;
    if (!engine.active()) return;
    // A dump alone changes no code, and refusing identifiers is enough for it.
    if (!engine.may_change_code()) identifier_key = {};
    digest = engine.digest();
    mix_into(binary_key, for_binaries(digest, instance, engine));
  } catch (const std::bad_alloc&) {
    instance.log->warn("out of memory: the application's stored shaders will not match");
    mix_into(binary_key, digest);
  }
  mix_into(identifier_key, digest);
}

}  // namespace

std::uint64_t digest_of(const Device& device) {
  const Engine& engine = device.engine();
  Digest digest;
  digest.add(engine.digest());
  digest.add((device.features & engine.wants()).bits());
  digest.add(device.variants ? device.variants->varying : 0);
  digest.add(static_cast<std::uint64_t>(device.coarse_shading));
  if (device.feed) {
    digest.add(device.feed->supplied.bits());
    digest.add(std::uint64_t{device.feed->heap.use().stages});
  }
  // Instrumented code would write to another device's address.
  if (device.instrumentation != nullptr) digest.add(device.instrumentation->table_address);
  for (const bool flag :
       {device.robust_buffers && engine.may_apply("clamp-index"), device.no_array_length}) {
    digest.add(std::uint64_t{flag});
  }
  return digest.value();
}

std::uint64_t binary_digest_of(const Device& device) {
  // Code with a switch holds an address on its own device.
  const std::uint64_t switches = device.live ? device.live->shaders.switches_address() : 0;
  return for_binaries(digest_of(device) ^ switches, device.physical->instance, device.engine());
}

void mix_into(std::span<std::uint8_t> key, std::uint64_t digest) {
  for (std::size_t i = 0; i < key.size(); ++i) {
    key[i] ^= static_cast<std::uint8_t>(~digest >> (8 * (i % sizeof digest)));
  }
}

extern const InstanceHooks cache_property_hooks{
    SHADERMEND_HOOK(vkGetPhysicalDeviceProperties2, get_properties),
    SHADERMEND_HOOK(vkGetPhysicalDeviceProperties2KHR, get_properties),
};

}  // namespace shadermend::layer
