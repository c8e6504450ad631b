#include "replay/descriptor_sets.hpp"

#include <algorithm>

namespace shadermend::replay {
namespace {

using gpu::size_of;

constexpr std::size_t kSpareBufferBytes = 16384;  // The least maxUniformBufferRange.
constexpr VkDescriptorType kMutableTypes[] = {
    VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,        VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
    VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER,
    VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,       VK_DESCRIPTOR_TYPE_STORAGE_BUFFER};

// The words of an OpTypeImage.
enum ImageWord : std::uint8_t { kSampledType = 2, kDim, kDepth, kArrayed, kMultisampled };

bool is_dynamic(VkDescriptorType type) {
  return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ||
         type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}

// Which images are compared is hard to tell, and a depth image serves the other uses too.
bool compares_depth(Module& module) {
  const auto is_comparison = [&](spv::Op op) { return module.summary().has(op); };
  return std::ranges::any_of(
      std::array{spv::OpImageSampleDrefImplicitLod, spv::OpImageSampleDrefExplicitLod,
                 spv::OpImageSampleProjDrefImplicitLod, spv::OpImageSampleProjDrefExplicitLod,
                 spv::OpImageDrefGather, spv::OpImageSparseSampleDrefImplicitLod,
                 spv::OpImageSparseSampleDrefExplicitLod, spv::OpImageSparseDrefGather},
      is_comparison);
}

VkFormat texel_format(Instruction image) {
  return format_for(Type(image.module(), image.word(kSampledType)), 1);
}

// For each binding, and for each size of a pool.
std::vector<VkMutableDescriptorTypeListEXT> mutable_lists(const std::map<Word, Binding>& set) {
  std::vector<VkMutableDescriptorTypeListEXT> lists;
  for (const auto& [number, binding] : set) {
    const bool is_mutable = binding.type == VK_DESCRIPTOR_TYPE_MUTABLE_EXT;
    lists.push_back({is_mutable ? Word{std::size(kMutableTypes)} : 0, kMutableTypes});
  }
  const auto is_empty = [](const auto& list) { return list.descriptorTypeCount == 0; };
  if (std::ranges::all_of(lists, is_empty)) lists.clear();
  return lists;
}

}  // namespace

VkFormat format_for(Type scalar, Word components) {
  // Each number of components has an unsigned, a signed and a float format, in that order.
  const Word kind = scalar.is_float() ? 2 : scalar.is_signed() ? 1 : 0;
  return static_cast<VkFormat>((scalar.width() == 64 ? VK_FORMAT_R64_UINT : VK_FORMAT_R32_UINT) +
                               (std::min<Word>(components, 4) - 1) * 3 + kind);
}

gpu::Image image_for(gpu::Submission& submission, Instruction type, VkImageUsageFlags usage) {
  const Word dim = type.word(kDim);
  const bool is_array = type.word(kArrayed) != 0;
  VkImageCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .imageType = VK_IMAGE_TYPE_2D,
      .format = texel_format(type),
      .extent = {1, 1, 1},
      .mipLevels = 1,
      .arrayLayers = 1,
      .samples = type.word(kMultisampled) != 0 ? VK_SAMPLE_COUNT_4_BIT : VK_SAMPLE_COUNT_1_BIT,
      .usage = usage};
  if (info.format == VK_FORMAT_R32_SFLOAT && usage == VK_IMAGE_USAGE_SAMPLED_BIT &&
      dim != spv::Dim3D && compares_depth(type.module())) {
    info.format = VK_FORMAT_D16_UNORM;
  }
  VkImageViewType view = is_array ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D;
  if (dim == spv::Dim1D) {
    info.imageType = VK_IMAGE_TYPE_1D;
    view = is_array ? VK_IMAGE_VIEW_TYPE_1D_ARRAY : VK_IMAGE_VIEW_TYPE_1D;
  } else if (dim == spv::Dim3D) {
    info.imageType = VK_IMAGE_TYPE_3D;
    view = VK_IMAGE_VIEW_TYPE_3D;
  } else if (dim == spv::DimCube) {
    info.flags = VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT;
    info.arrayLayers = 6;
    view = is_array ? VK_IMAGE_VIEW_TYPE_CUBE_ARRAY : VK_IMAGE_VIEW_TYPE_CUBE;
  }
  return submission.image(info, view);
}

DescriptorSets::DescriptorSets(gpu::Submission& submission, Layout layout)
    : submission_(submission),
      layout_(std::move(layout)),
      is_partially_bound_(submission.state().enabled.contains("descriptorBindingPartiallyBound")) {
  for (const auto& set : layout_.sets) set_layouts_.push_back(create_layout(set));
  pipeline_layout_ = submission.make<VkPipelineLayout>(
      submission.vk.CreatePipelineLayout, submission.vk.DestroyPipelineLayout,
      VkPipelineLayoutCreateInfo{
          .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
          .setLayoutCount = size_of(set_layouts_),
          .pSetLayouts = set_layouts_.data(),
          .pushConstantRangeCount = layout_.push_constants.size == 0 ? 0U : 1U,
          .pPushConstantRanges = &layout_.push_constants});
}

VkDescriptorSetLayout DescriptorSets::create_layout(const std::map<Word, Binding>& set) {
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  bindings.reserve(set.size());
  for (const auto& [number, binding] : set) {
    // Lavapipe 22.3 reads every descriptor that a stage can see, and an unused one is not written.
    const bool is_hidden = !is_partially_bound_ && binding.uses.empty();
    bindings.push_back({number, binding.type, binding.count, is_hidden ? 0 : binding.stages});
  }
  const auto lists = mutable_lists(set);
  const VkMutableDescriptorTypeCreateInfoEXT with_lists{
      VK_STRUCTURE_TYPE_MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT, nullptr, size_of(lists),
      lists.data()};
  const void* chain = lists.empty() ? nullptr : &with_lists;
  const std::vector<VkDescriptorBindingFlags> flags(set.size(),
                                                    VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT);
  const VkDescriptorSetLayoutBindingFlagsCreateInfo with_flags{
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, chain, size_of(flags),
      flags.data()};
  return submission_.make<VkDescriptorSetLayout>(
      submission_.vk.CreateDescriptorSetLayout, submission_.vk.DestroyDescriptorSetLayout,
      VkDescriptorSetLayoutCreateInfo{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                      .pNext = is_partially_bound_ ? &with_flags : chain,
                                      .bindingCount = size_of(bindings),
                                      .pBindings = bindings.data()});
}

VkDescriptorSet DescriptorSets::allocate(Word set) {
  std::vector<VkDescriptorPoolSize> sizes;
  VkDescriptorPoolInlineUniformBlockCreateInfo blocks{
      VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_INLINE_UNIFORM_BLOCK_CREATE_INFO};
  for (const auto& [number, binding] : layout_.sets[set]) {
    sizes.push_back({binding.type, binding.count});
    if (binding.type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK)
      ++blocks.maxInlineUniformBlockBindings;
  }
  const VkDescriptorSetAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorPool = submission_.make<VkDescriptorPool>(
          submission_.vk.CreateDescriptorPool, submission_.vk.DestroyDescriptorPool,
          VkDescriptorPoolCreateInfo{
              .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
              .pNext = blocks.maxInlineUniformBlockBindings != 0 ? &blocks : nullptr,
              .maxSets = 1,
              .poolSizeCount = size_of(sizes),
              .pPoolSizes = sizes.data()}),
      .descriptorSetCount = 1,
      .pSetLayouts = &set_layouts_[set]};
  VkDescriptorSet handle = VK_NULL_HANDLE;
  gpu::check(
      submission_.vk.AllocateDescriptorSets(submission_.state().device, &allocation, &handle),
      "vkAllocateDescriptorSets");
  return handle;
}

void DescriptorSets::write(VkDescriptorSet set, Word number, const Binding& binding,
                           const InputAttachments& inputs) {
  const gpu::Commands& vk = submission_.vk;
  const auto new_buffer = [&](VkBufferUsageFlags usage) {
    return submission_.buffer(gpu::Bytes(kSpareBufferBytes).data(), kSpareBufferBytes, usage)
        .handle;
  };
  const VkDescriptorType type = binding.type;
  const Instruction image_type = image_type_of(binding.variable);
  VkDescriptorImageInfo image{.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
  VkDescriptorBufferInfo buffer{.range = VK_WHOLE_SIZE};
  VkBufferView texels = VK_NULL_HANDLE;
  if (type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) return;
  if (type > VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT ||
      (type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER && !image_type)) {
    submission_.state().require("descriptorBindingPartiallyBound");
  }
  if (type <= VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER) {
    image.sampler =
        submission_.make<VkSampler>(vk.CreateSampler, vk.DestroySampler,
                                    VkSamplerCreateInfo{VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO});
  }
  if (type == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER ||
      type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER) {
    texels = submission_.make<VkBufferView>(
        vk.CreateBufferView, vk.DestroyBufferView,
        VkBufferViewCreateInfo{.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                               .buffer = new_buffer(VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
                                                    VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT),
                               .format = texel_format(image_type),
                               .range = VK_WHOLE_SIZE});
  } else if (image_type && type != VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT) {
    const bool is_storage = type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
    image.imageView =
        image_for(submission_, image_type,
                  is_storage ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT)
            .view;
  } else if (!image_type && type != VK_DESCRIPTOR_TYPE_SAMPLER) {
    buffer.buffer =
        new_buffer(VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
  }
  for (Word element = 0; element < binding.count; ++element) {
    if (type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT) {
      const auto first = binding.variable.module().decoration_value(
          binding.variable.id(), spv::DecorationInputAttachmentIndex);
      const auto view = inputs.find(first.value_or(0) + element);
      if (view != inputs.end()) image.imageView = view->second;
    }
    const VkWriteDescriptorSet one{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                   nullptr,
                                   set,
                                   number,
                                   element,
                                   1,
                                   type,
                                   &image,
                                   &buffer,
                                   &texels};
    vk.UpdateDescriptorSets(submission_.state().device, 1, &one, 0, nullptr);
  }
}

void DescriptorSets::bind(VkPipelineBindPoint point, const InputAttachments& inputs) {
  for (Word set = 0; set < layout_.sets.size(); ++set) {
    if (layout_.sets[set].empty()) continue;
    VkDescriptorSet handle = allocate(set);
    std::vector<Word> offsets;
    for (const auto& [number, binding] : layout_.sets[set]) {
      if (is_dynamic(binding.type)) offsets.resize(offsets.size() + binding.count);
      if (!is_partially_bound_ && !binding.uses.empty()) write(handle, number, binding, inputs);
    }
    submission_.vk.CmdBindDescriptorSets(submission_.commands, point, pipeline_layout_, set, 1,
                                         &handle, size_of(offsets), offsets.data());
  }
  const VkPushConstantRange& range = layout_.push_constants;
  if (range.size == 0) return;
  submission_.vk.CmdPushConstants(submission_.commands, pipeline_layout_, range.stageFlags, 0,
                                  range.size, gpu::Bytes(range.size).data());
}

}  // namespace shadermend::replay
