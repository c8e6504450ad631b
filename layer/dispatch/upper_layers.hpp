// The layers between the application and this one. An overlay among them sends its own shaders down
// the chain as if they were the application's.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <vector>

namespace shadermend::layer {

class UpperLayers {
 public:
  struct Range {
    bool holds(std::uintptr_t address) const { return address >= start && address < end; }

    std::uintptr_t start = 0;
    std::uintptr_t end = 0;
  };

  // Only within vkCreateInstance: they are the libraries on the stack, up to the loader.
  void find(const VkInstanceCreateInfo& info);
  // The code is built into one of them. Neither allocates nor locks.
  bool own(const void* code) const;

 private:
  std::vector<Range> libraries_;
};

}  // namespace shadermend::layer
