// When the driver gets the application's code after all, and what the user is told.
#pragma once

#include <array>

#include "device/device.hpp"

namespace shadermend::layer {

// The shaders that the driver gets patched: as many as a message needs.
class PatchedShaders {
 public:
  // `original` must outlive this, or the next call of hashed().
  void add(Words original) { add({original, 0}); }
  void add(std::uint64_t hash) { add({{}, hash}); }
  void add(const PatchedShaders& others);
  // A copy that no longer refers to the code.
  PatchedShaders hashed() const;

  bool empty() const { return count_ == 0; }
  // Their hashes. Throws std::bad_alloc.
  std::string to_string() const;

  HostActions actions;  // All that their patches ask for.

 private:
  // Hashing waits until it is needed.
  struct Shader {
    Words original;
    std::uint64_t hash;
  };
  static constexpr std::size_t kMostNamed = 5;

  void add(Shader shader) {
    if (count_ < kMostNamed) shaders_[count_] = shader;
    ++count_;
  }

  std::array<Shader, kMostNamed> shaders_{};
  std::size_t count_ = 0;
};

// Errors that may be the driver's verdict on patched code. Compilers report failure as any of them.
constexpr bool may_be_rejection(VkResult result) {
  return result < 0 && result != VK_ERROR_DEVICE_LOST;
}

void warn_of_rejection(const Device& device, const PatchedShaders& shaders,
                       VkResult result) noexcept;
void warn_of_rejection(const Device& device, Words original, VkResult result) noexcept;
void warn_of_no_memory(const Device& device) noexcept;

}  // namespace shadermend::layer
