#include "pipelines/fallback.hpp"

#include <algorithm>

#include "caches/identifiers.hpp"
#include "live/mending.hpp"

namespace shadermend::layer {

void PatchedShaders::add(const PatchedShaders& others) {
  const std::size_t named = std::min(others.count_, kMostNamed);
  for (std::size_t i = 0; i < named; ++i) add(others.shaders_[i]);
  count_ += others.count_ - named;
  actions |= others.actions;
}

PatchedShaders PatchedShaders::hashed() const {
  PatchedShaders copy = *this;
  for (Shader& shader : copy.shaders_) {
    if (!shader.original.empty()) shader = {{}, module_hash(shader.original)};
  }
  return copy;
}

std::string PatchedShaders::to_string() const {
  const PatchedShaders all = hashed();
  std::string text;
  for (std::size_t i = 0; i < std::min(count_, kMostNamed); ++i) {
    text += (text.empty() ? "" : ", ") + hash_text(all.shaders_[i].hash);
  }
  if (count_ > kMostNamed) text += " or one of " + std::to_string(count_ - kMostNamed) + " more";
  return text;
}

void warn_of_rejection(const Device& device, const PatchedShaders& shaders,
                       VkResult result) noexcept try {
  if (device.live && note_live_fallback(result)) return;
  note_rejection(device);
  device.log().warn("the driver rejected patched shader " + shaders.to_string() + " (VkResult " +
                    std::to_string(result) + "); using the original");
} catch (const std::bad_alloc&) {
  device.log().warn("the driver rejected a patched shader; using the original");
}

void warn_of_rejection(const Device& device, Words original, VkResult result) noexcept {
  PatchedShaders shader;
  shader.add(original);
  warn_of_rejection(device, shader, result);
}

void warn_of_no_memory(const Device& device) noexcept {
  if (device.live && note_live_fallback(VK_ERROR_OUT_OF_HOST_MEMORY)) return;
  note_lack_of_memory(device);
  device.log().warn("out of memory: a shader goes to the driver unpatched");
}

}  // namespace shadermend::layer
