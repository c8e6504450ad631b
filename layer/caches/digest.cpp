// The settings' digest, and the device properties by which applications judge their stored caches.
#include "caches/digest.hpp"

#include "commands/table.hpp"
#include "variants/variants.hpp"

namespace shadermend::layer {
namespace {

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
    digest = engine.digest();
  } catch (const std::bad_alloc&) {
    instance.log->warn("out of memory: the application's stored shaders will not match");
  }
  mix_into(identifier_key, digest);
  mix_into(binary_key, digest);
}

}  // namespace

std::uint64_t digest_of(const Device& device) {
  const Features used = device.features & device.engine().wants();
  const bool spares_buffers = device.robust_buffers && device.engine().may_apply("clamp-index");
  const std::uint64_t draw_states = (device.variants ? device.variants->varying : 0) * 4 +
                                    static_cast<unsigned>(device.coarse_shading);
  return device.engine().digest() ^ (draw_states << 56) ^ (used.bits() << 3) ^
         (device.no_array_length ? 4U : 0U) ^ (spares_buffers ? 2U : 0U) ^
         (device.counts ? 1U : 0U);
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
