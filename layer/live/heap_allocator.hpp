#pragma once

#include <vulkan/vulkan_core.h>

namespace shadermend::layer {

// The C library's heap, as Vulkan's callbacks.
const VkAllocationCallbacks& heap_allocator();

}  // namespace shadermend::layer
