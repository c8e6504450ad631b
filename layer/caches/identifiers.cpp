#include "caches/identifiers.hpp"

#include "base/digest.hpp"
#include "caches/digest.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {

std::shared_ptr<Identifiers> identifiers_for(const Device& device,
                                             const VkDeviceCreateInfo& info) noexcept try {
  if (!device.active() || !device.engine().may_change_code() ||
      !enables_extension(info, VK_EXT_SHADER_MODULE_IDENTIFIER_EXTENSION_NAME)) {
    return nullptr;
  }
  const PhysicalDevice& physical = *device.physical;
  VkPhysicalDeviceShaderModuleIdentifierPropertiesEXT driver{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MODULE_IDENTIFIER_PROPERTIES_EXT};
  physical.query_properties(&driver);
  Digest name;
  name.add(digest_of(device));
  name.add(physical.instance.application.exe.value_or(""));
  name.add(physical.properties.deviceID);
  for (const std::uint8_t byte : driver.shaderModuleIdentifierAlgorithmUUID) name.add(byte);
  // The builds between two releases have one version, but each has its own cache.
  Digest build;
  build.add(physical.properties.driverVersion);
  for (const std::uint8_t byte : physical.properties.pipelineCacheUUID) build.add(byte);
  return std::make_shared<Identifiers>(digest_of(device), name.value(), build.value());
} catch (const std::bad_alloc&) {
  return nullptr;
}

void note_rejection(const Device& device) noexcept {
  if (device.identifiers) device.identifiers->store.note_fallback(true);
}

void note_lack_of_memory(const Device& device) noexcept {
  if (device.identifiers) device.identifiers->store.note_fallback(false);
}

void note_failed_pipeline(const Device& device) noexcept {
  if (device.identifiers && device.identifiers->in_libraries) note_rejection(device);
}

}  // namespace shadermend::layer
