#pragma once

#include "device.hpp"

namespace shadermend::layer {

// The application's code for a module, which a pipeline could need patched in another way.
struct KeptModule {
  KeptModule(Words code, const Mended& mended, const VkAllocationCallbacks* allocator);

  Arena memory;
  Words original;
  Stages stages;
  PipelineParts depends_on;
  bool changed;  // The driver's module holds other code.
};

// Nothing, with a warning, if it is not whole words.
std::optional<Words> code_of(const Device& device, const void* code, std::size_t bytes);

inline VkShaderModuleCreateInfo with_code(VkShaderModuleCreateInfo info, Words code) {
  info.codeSize = code.size_bytes();
  info.pCode = code.data();
  return info;
}

// Errors that may be the driver's verdict on patched code. Compilers report failure as any of them.
constexpr bool may_be_rejection(VkResult result) {
  return result < 0 && result != VK_ERROR_DEVICE_LOST;
}
void warn_of_rejection(const Device& device, std::span<const Words> originals,
                       VkResult result) noexcept;
void warn_of_no_memory(const Device& device) noexcept;

}  // namespace shadermend::layer
