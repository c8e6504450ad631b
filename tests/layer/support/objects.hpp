// Small things that a test of the layer hands to the mock driver, and what it reads back.
#pragma once

#include <algorithm>
#include <map>

#include "layer/driver/driver.hpp"
#include "layer/support/ways.hpp"

namespace shadermend::layer_test {

// A structure from a later version of Vulkan than the layer knows.
struct Unknown {
  static constexpr auto kType = static_cast<VkStructureType>(1'999'999'000);

  VkStructureType type = kType;
  const void* next = nullptr;
  std::array<char, 200> contents{};
};

class Module {
 public:
  Module(VkDevice device, const Code& code);
  ~Module() { vkDestroyShaderModule(device_, module_, nullptr); }
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  operator VkShaderModule() const { return module_; }
  Code received() const;

 private:
  VkDevice device_;
  VkShaderModule module_{};
};

// Pipelines from one call.
struct Batch {
  Batch(VkDevice owner, const std::vector<VkComputePipelineCreateInfo>& infos);
  Batch(VkDevice owner, const std::vector<VkGraphicsPipelineCreateInfo>& infos);
  ~Batch();
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;

  // Of each pipeline's first stage; empty for a null pipeline.
  std::vector<Code> codes() const;

  VkDevice device;
  std::vector<VkPipeline> pipelines;
  VkResult result;
};

// The pipeline's one binary, which the caller destroys.
VkPipelineBinaryKHR binary_of(VkDevice device, VkPipeline pipeline);

// Allocation callbacks that count, and can fail once.
class Callbacks {
 public:
  explicit Callbacks(int successes_before_failure = -1);
  Callbacks(const Callbacks&) = delete;
  Callbacks& operator=(const Callbacks&) = delete;

  const VkAllocationCallbacks* get() const { return &callbacks_; }
  int live() const { return static_cast<int>(blocks_.size()); }
  bool failed() const { return failed_; }
  // A negative count is for no failure.
  void fail_after(int successes) {
    successes_left_ = successes;
    failed_ = false;
  }

 private:
  void* allocate(std::size_t bytes, std::size_t alignment);
  void free(void* block);

  VkAllocationCallbacks callbacks_{};
  std::map<void*, std::size_t> blocks_;
  int successes_left_;
  bool failed_ = false;
};

// Printed as hashes, which is all that a reader of a failure can use.
struct Codes : std::map<VkShaderStageFlagBits, Code> {};
std::ostream& operator<<(std::ostream& out, const Codes& codes);

// What the mock holds.
std::map<VkShaderStageFlagBits, mock::Shader> shaders_of(const Program& program);
Codes codes(const Program& program);
// What the application gave, and what the three main patches make of it.
Codes codes(const Recipe& recipe);
Codes mended_codes(const Recipe& recipe, const PipelineState& pipeline = {});

inline std::string hash_of(const Code& code) { return hash_text(module_hash(code)); }

template <class T>
int count(const std::vector<T>& items, const T& item) {
  return static_cast<int>(std::count(items.begin(), items.end(), item));
}

}  // namespace shadermend::layer_test
