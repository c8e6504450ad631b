// A layout as Vulkan's objects, and descriptors that make a dispatch or a draw valid.
#pragma once

#include "gpu/submission.hpp"
#include "replay/layout.hpp"

namespace shadermend::replay {

// Views by the index of their input attachment.
using InputAttachments = std::map<Word, VkImageView>;

class DescriptorSets {
 public:
  DescriptorSets(gpu::Submission& submission, Layout layout);

  VkPipelineLayout pipeline_layout() const { return pipeline_layout_; }
  // Binds every set, and pushes the constants.
  void bind(VkPipelineBindPoint point, const InputAttachments& inputs);

 private:
  VkDescriptorSetLayout create_layout(const std::map<Word, Binding>& set);
  VkDescriptorSet allocate(Word set);
  void write(VkDescriptorSet set, Word number, const Binding& binding,
             const InputAttachments& inputs);

  gpu::Submission& submission_;
  Layout layout_;
  // Then a descriptor that no invocation reads needs no resource.
  bool is_partially_bound_;
  std::vector<VkDescriptorSetLayout> set_layouts_;
  VkPipelineLayout pipeline_layout_ = VK_NULL_HANDLE;
};

// One texel, of a kind that suits an OpTypeImage.
gpu::Image image_for(gpu::Submission& submission, Instruction type, VkImageUsageFlags usage);
// With `components` of 32 bits, or of 64 if the scalar has as many.
VkFormat format_for(Type scalar, Word components);

}  // namespace shadermend::replay
