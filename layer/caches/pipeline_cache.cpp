// Under `report-vendor`. Applications throw away a pipeline cache whose header names another vendor
// than their device's, and so does the driver.
#include <cstddef>
#include <cstring>

#include "commands/table.hpp"
#include "device/device.hpp"

namespace shadermend::layer {

namespace {

using CacheHeader = VkPipelineCacheHeaderVersionOne;

bool names_vendor(const void* data, std::size_t size, std::uint32_t vendor) {
  CacheHeader header{};
  if (data == nullptr || size < sizeof header) return false;
  std::memcpy(&header, data, sizeof header);
  return header.headerVersion == VK_PIPELINE_CACHE_HEADER_VERSION_ONE && header.vendorID == vendor;
}

void set_vendor(void* data, std::uint32_t vendor) {
  std::memcpy(static_cast<std::byte*>(data) + offsetof(CacheHeader, vendorID), &vendor,
              sizeof vendor);
}

std::uint32_t real_vendor(const Device& device) { return device.physical->properties.vendorID; }

std::uint32_t reported_vendor(const Device& device) {
  return device.engine().device_actions().reported_vendor.value_or(real_vendor(device));
}

VkResult get_cache_data(const Device& device, PFN_vkGetPipelineCacheData next, VkDevice handle,
                        VkPipelineCache cache, std::size_t* size, void* data) {
  const VkResult result = next(handle, cache, size, data);
  if (result >= 0 && names_vendor(data, *size, real_vendor(device)))
    set_vendor(data, reported_vendor(device));
  return result;
}

VkResult create_cache(const Device& device, PFN_vkCreatePipelineCache next, VkDevice handle,
                      const VkPipelineCacheCreateInfo* info, const VkAllocationCallbacks* allocator,
                      VkPipelineCache* cache) try {
  if (!names_vendor(info->pInitialData, info->initialDataSize, reported_vendor(device)))
    return next(handle, info, allocator, cache);
  Arena arena(device.allocator_or(allocator));
  std::byte* const data =
      arena.copy_array(static_cast<const std::byte*>(info->pInitialData), info->initialDataSize);
  set_vendor(data, real_vendor(device));
  VkPipelineCacheCreateInfo edited = *info;
  edited.pInitialData = data;
  return next(handle, &edited, allocator, cache);
} catch (const std::bad_alloc&) {
  return next(handle, info, allocator, cache);
}

}  // namespace

extern const DeviceHooks cache_vendor_hooks{
    SHADERMEND_HOOK(vkGetPipelineCacheData, get_cache_data),
    SHADERMEND_HOOK(vkCreatePipelineCache, create_cache),
};

}  // namespace shadermend::layer
