// Uploads buffers and textures, and binds them as descriptors.
#include <algorithm>
#include <map>

#include "gpu/submission.hpp"
#include "spirv/binary/module_file.hpp"

namespace shadermend::gpu {
namespace {

constexpr VkBufferUsageFlags kBufferUsage =
    VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT;
// A software driver gives so large a block back to the system, and an access to it then faults.
constexpr std::size_t kStaleBytes = std::size_t{33} << 20;

struct Binding {
  Word count() const { return size_of(buffers) + size_of(images); }

  VkDescriptorType type{};
  VkDescriptorBindingFlags flags = 0;
  std::vector<VkDescriptorBufferInfo> buffers;
  std::vector<VkDescriptorImageInfo> images;
};
using Set = std::map<Word, Binding>;

VkDescriptorSetLayout layout_of(Submission& submission, const Set& set) {
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  std::vector<VkDescriptorBindingFlags> flags;
  for (const auto& [number, binding] : set) {
    flags.push_back(binding.flags);
    bindings.push_back({number, binding.type, binding.count(), VK_SHADER_STAGE_ALL});
  }
  const VkDescriptorSetLayoutBindingFlagsCreateInfo with_flags{
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, nullptr, size_of(flags),
      flags.data()};
  const bool has_flags = std::ranges::any_of(flags, [](Word each) { return each != 0; });
  return submission.make<VkDescriptorSetLayout>(
      submission.vk.CreateDescriptorSetLayout, submission.vk.DestroyDescriptorSetLayout,
      VkDescriptorSetLayoutCreateInfo{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                      .pNext = has_flags ? &with_flags : nullptr,
                                      .bindingCount = size_of(bindings),
                                      .pBindings = bindings.data()});
}

VkDescriptorSet write_set(Submission& submission, VkDevice device, const Set& set,
                          VkDescriptorSetLayout layout) {
  std::vector<VkDescriptorPoolSize> sizes;
  for (const auto& [number, binding] : set) sizes.push_back({binding.type, binding.count()});
  const VkDescriptorSetAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorPool = submission.make<VkDescriptorPool>(
          submission.vk.CreateDescriptorPool, submission.vk.DestroyDescriptorPool,
          VkDescriptorPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                     .maxSets = 1,
                                     .poolSizeCount = size_of(sizes),
                                     .pPoolSizes = sizes.data()}),
      .descriptorSetCount = 1,
      .pSetLayouts = &layout};
  VkDescriptorSet handle = VK_NULL_HANDLE;
  check(submission.vk.AllocateDescriptorSets(device, &allocation, &handle),
        "vkAllocateDescriptorSets");
  for (const auto& [number, binding] : set) {
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = handle,
                                     .dstBinding = number,
                                     .descriptorCount = binding.count(),
                                     .descriptorType = binding.type,
                                     .pImageInfo = binding.images.data(),
                                     .pBufferInfo = binding.buffers.data()};
    submission.vk.UpdateDescriptorSets(device, 1, &write, 0, nullptr);
  }
  return handle;
}

Bytes level_bytes(const std::vector<Texel>& texels, bool as_depth) {
  if (!as_depth) return bytes_of(texels);
  std::vector<float> depths;
  depths.reserve(texels.size());
  for (const Texel& texel : texels) depths.push_back(texel[0]);
  return bytes_of(depths);
}

}  // namespace

Texture mip_levels(Word binding, const std::vector<Texel>& colors) {
  Texture texture{binding, Word{1} << (colors.size() - 1)};
  for (const Texel& color : colors) {
    const std::size_t size = texture.size >> texture.levels.size();
    texture.levels.emplace_back(size * size, color);
  }
  return texture;
}

VkDescriptorBufferInfo Submission::upload(Buffer& source) {
  const MappedBuffer made = buffer(source.bytes.data(), source.bytes.size(), kBufferUsage);
  downloads_.push_back({{}, made, source.bytes.data(), source.bytes.size()});
  return {made.handle, 0, VK_WHOLE_SIZE};
}

VkDescriptorImageInfo Submission::upload(Texture& texture) {
  const bool is_shadow = texture.kind == Texture::Kind::Shadow;
  const bool is_storage = texture.kind == Texture::Kind::Storage;
  VkSampler sampler =
      make<VkSampler>(vk.CreateSampler, vk.DestroySampler,
                      VkSamplerCreateInfo{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                          .compareEnable = is_shadow ? VK_TRUE : VK_FALSE,
                                          .compareOp = VK_COMPARE_OP_LESS,
                                          .maxLod = VK_LOD_CLAMP_NONE});

  const Image made =
      image(is_shadow ? VK_FORMAT_D32_SFLOAT : VK_FORMAT_R32G32B32A32_SFLOAT, texture.size,
            texture.size, is_storage ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT,
            size_of(texture.levels));
  for (Word level = 0; level < texture.levels.size(); ++level) {
    const Word size = std::max<Word>(texture.size >> level, 1);
    if (texture.levels[level].size() != std::size_t{size} * size) {
      throw Error("level " + std::to_string(level) + " of a texture has the wrong size");
    }
    const Bytes bytes = level_bytes(texture.levels[level], is_shadow);
    const VkBufferImageCopy region{.imageSubresource = {made.aspect, level, 0, 1},
                                   .imageExtent = {size, size, 1}};
    vk.CmdCopyBufferToImage(
        commands, buffer(bytes.data(), bytes.size(), VK_BUFFER_USAGE_TRANSFER_SRC_BIT).handle,
        made.handle, VK_IMAGE_LAYOUT_GENERAL, 1, &region);
  }
  if (is_storage) {
    read_back(made, texture.levels[0].data(), texture.levels[0].size() * sizeof(Texel));
  }
  return {sampler, made.view, VK_IMAGE_LAYOUT_GENERAL};
}

VkPipelineLayout Submission::bind(Resources& resources, VkPipelineBindPoint point) {
  std::vector<Set> sets;
  const auto binding_of = [&](const auto& resource, VkDescriptorType type) -> Binding& {
    if (resource.set >= sets.size()) sets.resize(resource.set + 1);
    Binding& binding = sets[resource.set][resource.binding];
    binding.type = type;
    return binding;
  };
  Cleanup stale;  // A buffer with no bytes stands for one that is destroyed before the work runs.
  for (Buffer& each : resources.buffers) {
    Binding& binding =
        binding_of(each, each.kind == Buffer::Kind::Storage ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
                                                            : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER);
    if (!each.bytes.empty()) {
      binding.buffers.push_back(upload(each));
      continue;
    }
    state_.require("descriptorBindingPartiallyBound");
    binding.flags = VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT;
    const Bytes large(kStaleBytes);
    const auto kept = std::ssize(cleanup_);
    const MappedBuffer made = buffer(large.data(), large.size(), kBufferUsage);
    binding.buffers.push_back({made.handle, 0, 256});
    stale.insert(stale.end(), cleanup_.begin() + kept, cleanup_.end());
    cleanup_.erase(cleanup_.begin() + kept, cleanup_.end());
  }
  for (Texture& each : resources.textures) {
    binding_of(each, each.kind == Texture::Kind::Storage
                         ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE
                         : VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER)
        .images.push_back(upload(each));
  }
  barrier();

  std::vector<VkDescriptorSetLayout> set_layouts;
  set_layouts.reserve(sets.size());
  for (const Set& set : sets) set_layouts.push_back(layout_of(*this, set));
  const VkPushConstantRange pushed{VK_SHADER_STAGE_ALL, 0, size_of(resources.push_constants)};
  VkPipelineLayout layout = make<VkPipelineLayout>(
      vk.CreatePipelineLayout, vk.DestroyPipelineLayout,
      VkPipelineLayoutCreateInfo{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                 .setLayoutCount = size_of(set_layouts),
                                 .pSetLayouts = set_layouts.data(),
                                 .pushConstantRangeCount = pushed.size == 0 ? 0U : 1U,
                                 .pPushConstantRanges = &pushed});
  for (Word index = 0; index < sets.size(); ++index) {
    if (sets[index].empty()) continue;
    VkDescriptorSet set = write_set(*this, state_.device, sets[index], set_layouts[index]);
    vk.CmdBindDescriptorSets(commands, point, layout, index, 1, &set, 0, nullptr);
  }
  if (pushed.size != 0) {
    vk.CmdPushConstants(commands, layout, pushed.stageFlags, 0, pushed.size,
                        resources.push_constants.data());
  }
  return layout;
}

}  // namespace shadermend::gpu
