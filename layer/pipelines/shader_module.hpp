#pragma once

#include "device/device.hpp"

namespace shadermend::layer {

// The application's code for a module, which a pipeline could need as it is, or patched in
// another way.
struct KeptModule {
  KeptModule(Words code, const ShaderResult& mended, const VkAllocationCallbacks* allocator);

  Arena memory;
  Words original;
  Stages stages;
  PipelineParts depends_on;
  bool changed;  // The driver's module holds other code.
};

// Nothing if it is another layer's own; or, with a warning, if it is not whole words.
std::optional<Words> code_of(const Device& device, const void* code, std::size_t bytes);

inline VkShaderModuleCreateInfo with_code(VkShaderModuleCreateInfo info, Words code) {
  info.codeSize = code.size_bytes();
  info.pCode = code.data();
  return info;
}

}  // namespace shadermend::layer
