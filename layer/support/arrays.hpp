// Vulkan's ways of passing arrays.
#pragma once

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <span>
#include <string_view>

#include "support/arena.hpp"

namespace shadermend::layer {

// The pointer is not looked at when the count is 0.
template <class T>
std::span<T> array_of(T* items, std::size_t count) {
  return count == 0 ? std::span<T>() : std::span<T>(items, count);
}

// For an instance's or a device's create-info.
template <class CreateInfo>
bool enables_extension(const CreateInfo& info, std::string_view name) {
  const auto names = array_of(info.ppEnabledExtensionNames, info.enabledExtensionCount);
  return std::find(names.begin(), names.end(), name) != names.end();
}

template <class CreateInfo>
void add_extension(Arena& arena, CreateInfo& info, const char* name) {
  if (enables_extension(info, name)) return;
  const char** names =
      arena.copy_array(info.ppEnabledExtensionNames, info.enabledExtensionCount, 1);
  names[info.enabledExtensionCount++] = name;
  info.ppEnabledExtensionNames = names;
}

}  // namespace shadermend::layer
