#include "pipelines/fallback.hpp"

namespace shadermend::layer {

void warn_of_rejection(const Device& device, std::span<const Words> originals,
                       VkResult result) noexcept try {
  std::string hashes;
  for (const Words code : originals) {
    hashes += (hashes.empty() ? "" : ", ") + hash_text(module_hash(code));
  }
  device.log().warn("the driver rejected patched shader " + hashes + " (VkResult " +
                    std::to_string(result) + "); using the original");
} catch (const std::bad_alloc&) {
  device.log().warn("the driver rejected a patched shader; using the original");
}

void warn_of_failure_without_original(Device& device, VkResult result) noexcept try {
  if (!device.has_unkept_changes || device.keeps_every_original.exchange(true)) return;
  device.log().warn("the driver failed to create a pipeline (VkResult " + std::to_string(result) +
                    "), whose modules may be patched (SHADERMEND_LOG=info lists them); modules "
                    "created from now on can fall back to their originals");
} catch (const std::bad_alloc&) {
  device.log().warn("the driver failed to create a pipeline, whose modules may be patched");
}

void warn_of_no_memory(const Device& device) noexcept {
  device.log().warn("out of memory: a shader goes to the driver unpatched");
}

}  // namespace shadermend::layer
