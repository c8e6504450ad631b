#include "replay/layout.hpp"

#include <algorithm>

#include "replay/requirements.hpp"
#include "spirv/analysis/descriptors.hpp"

namespace shadermend::replay {
namespace {

constexpr Word kRuntimeArrayLength = 256;
// A bindless heap has a million descriptors. Its length changes no code, and takes long to
// allocate.
constexpr Word kLongestRecordedArray = 4096;
constexpr Word kHighestBinding = 65535;

VkDescriptorType descriptor_type_of(Value variable) {
  const Type type = innermost(variable.type().pointee());
  if (type.op() == spv::OpTypeSampler) return VK_DESCRIPTOR_TYPE_SAMPLER;
  if (type.op() == spv::OpTypeAccelerationStructureKHR) {
    return VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR;
  }
  switch (descriptor_behind(variable.type())) {
    case Descriptor::UniformBuffer: return VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    case Descriptor::StorageBuffer: return VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    case Descriptor::StorageImage: return VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
    case Descriptor::InputAttachment: return VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
    case Descriptor::UniformTexelBuffer: return VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
    case Descriptor::StorageTexelBuffer: return VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
    case Descriptor::SampledImage:
      return type.op() == spv::OpTypeSampledImage ? VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER
                                                  : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
    default: throw gpu::Unsupported("it has a resource of a kind that replay does not know");
  }
}

bool serves(VkDescriptorType type, VkDescriptorType use) {
  switch (type) {
    case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER: return use <= VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
    case VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK: return use == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC: return use == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    // The six that every device with the feature allows.
    case VK_DESCRIPTOR_TYPE_MUTABLE_EXT:
      return use >= VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE && use <= VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    default: return use == type;
  }
}

bool serves_all(VkDescriptorType type, const Binding& binding) {
  return std::ranges::all_of(binding.uses, [&](VkDescriptorType use) { return serves(type, use); });
}

Binding& binding_at(const gpu::ShaderDevice& device, Layout& layout, Word set, Word number) {
  require_within(std::uint64_t{set} + 1, device.limits.maxBoundDescriptorSets,
                 "maxBoundDescriptorSets");
  if (number > kHighestBinding) throw gpu::Unsupported("it has a binding above 65535");
  if (set >= layout.sets.size()) layout.sets.resize(set + 1);
  return layout.sets[set][number];
}

// An array whose length the layout decides has a count of 0.
void add_use(const gpu::ShaderDevice& device, Layout& layout, const Reflection& shader,
             Value variable) {
  const auto set = shader.module().decoration_value(variable.id(), spv::DecorationDescriptorSet);
  const auto number = shader.module().decoration_value(variable.id(), spv::DecorationBinding);
  if (!set || !number) throw gpu::Unsupported("it has a resource with no set or binding");
  Binding& binding = binding_at(device, layout, *set, *number);
  std::uint64_t count = 1;
  for (Type type = variable.type().pointee(); type != innermost(type); type = type.element()) {
    count = std::min<std::uint64_t>(count * shader.length_of(type), UINT32_MAX);
  }
  binding.count = std::max(binding.count, static_cast<Word>(count));
  binding.stages |= bit_of(shader.stage());
  binding.uses.insert(descriptor_type_of(variable));
  if (!binding.variable || image_type_of(variable)) binding.variable = variable;
}

Layout uses_of(const gpu::ShaderDevice& device, const std::vector<Reflection>& shaders) {
  Layout layout;
  for (const Reflection& shader : shaders) {
    for (const spv::StorageClass storage :
         {spv::StorageClassUniformConstant, spv::StorageClassUniform,
          spv::StorageClassStorageBuffer}) {
      for (const Value variable : shader.used(storage)) add_use(device, layout, shader, variable);
    }
    if (shader.used(spv::StorageClassPushConstant).empty()) continue;
    layout.push_constants.stageFlags |= bit_of(shader.stage());
    layout.push_constants.size = device.limits.maxPushConstantsSize;
  }
  return layout;
}

void require_type(const gpu::ShaderDevice& device, VkDescriptorType type) {
  if (type <= VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT) return;
  if (type == VK_DESCRIPTOR_TYPE_MUTABLE_EXT) return device.require("mutableDescriptorType");
  if (type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) return device.require("inlineUniformBlock");
  if (type != VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR)
    throw gpu::Unsupported("an unknown descriptor");
  device.require("accelerationStructure");
}

void require_room(const gpu::ShaderDevice& device, const Layout& layout, Stage stage) {
  const auto require = [&](std::initializer_list<VkDescriptorType> uses, Word limit,
                           const char* name) {
    std::uint64_t count = 0;
    for (const auto& set : layout.sets) {
      for (const auto& [number, binding] : set) {
        const auto is_served = [type = binding.type](VkDescriptorType use) {
          return serves(type, use);
        };
        if ((binding.stages & bit_of(stage)) != 0 && std::ranges::any_of(uses, is_served) &&
            binding.type != VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) {
          count += binding.count;
        }
      }
    }
    require_within(count, limit, std::string("maxPerStageDescriptor") + name);
  };
  const VkPhysicalDeviceLimits& limits = device.limits;
  require({VK_DESCRIPTOR_TYPE_SAMPLER}, limits.maxPerStageDescriptorSamplers, "Samplers");
  require({VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER},
          limits.maxPerStageDescriptorSampledImages, "SampledImages");
  require({VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER},
          limits.maxPerStageDescriptorStorageImages, "StorageImages");
  require({VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER}, limits.maxPerStageDescriptorUniformBuffers,
          "UniformBuffers");
  require({VK_DESCRIPTOR_TYPE_STORAGE_BUFFER}, limits.maxPerStageDescriptorStorageBuffers,
          "StorageBuffers");
  require({VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT}, limits.maxPerStageDescriptorInputAttachments,
          "InputAttachments");
}

Layout checked(const gpu::ShaderDevice& device, Layout layout,
               const std::vector<Reflection>& shaders) {
  for (const auto& set : layout.sets) {
    for (const auto& [number, binding] : set) require_type(device, binding.type);
  }
  for (const Reflection& shader : shaders) require_room(device, layout, shader.stage());
  return layout;
}

Layout worked_out(Layout layout, Word runtime_length) {
  for (auto& set : layout.sets) {
    for (auto& [number, binding] : set) {
      if (binding.count == 0) binding.count = runtime_length;
      binding.type = *binding.uses.begin();
      if (!serves_all(binding.type, binding))
        binding.type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
      if (!serves_all(binding.type, binding)) binding.type = VK_DESCRIPTOR_TYPE_MUTABLE_EXT;
      if (!serves_all(binding.type, binding)) {
        throw gpu::Unsupported("it uses one binding for kinds of resource that cannot share one");
      }
    }
  }
  return layout;
}

Layout as_recorded(const gpu::ShaderDevice& device, Layout layout, const LayoutRecord& recorded,
                   VkShaderStageFlags stages) {
  std::size_t unserved = 0;
  for (const auto& set : layout.sets) unserved += set.size();
  std::set<std::pair<Word, Word>> seen;
  for (const LayoutRecord::Binding& given : recorded.bindings) {
    if (given.count == 0 || !seen.emplace(given.set, given.binding).second) continue;
    Binding& binding = binding_at(device, layout, given.set, given.binding);
    binding.type = enumerant<VkDescriptorType>(given.type);
    if (!binding.uses.empty() && serves_all(binding.type, binding) && given.count >= binding.count)
      --unserved;
    binding.count = std::min(given.count, std::max(binding.count, kLongestRecordedArray));
    binding.stages |= given.stages & stages;
  }
  if (unserved != 0) throw gpu::Unsupported("the layout lacks a binding");
  if (recorded.push_constant_bytes != 0) {
    // The record may be from before a patch or a replacement, so the size stays the largest.
    layout.push_constants = {stages, 0, device.limits.maxPushConstantsSize};
  }
  return layout;
}

}  // namespace

Instruction image_type_of(Value variable) {
  Instruction type = innermost(variable.type().pointee()).definition();
  if (type.op() == spv::OpTypeSampledImage) type = variable.module().definition(type.word(2));
  return type.op() == spv::OpTypeImage ? type : Instruction();
}

Layout layout_for(const gpu::ShaderDevice& device, const std::vector<Reflection>& shaders,
                  const std::optional<LayoutRecord>& recorded) {
  const Layout uses = uses_of(device, shaders);
  VkShaderStageFlags stages = 0;
  for (const Reflection& shader : shaders) stages |= bit_of(shader.stage());
  try {
    return checked(device,
                   recorded ? as_recorded(device, uses, *recorded, stages)
                            : worked_out(uses, kRuntimeArrayLength),
                   shaders);
  } catch (const gpu::Unsupported&) {
    return checked(device, worked_out(uses, 1), shaders);  // The least that can serve.
  }
}

}  // namespace shadermend::replay
