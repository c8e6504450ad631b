// These objects are created without the application's allocator, which need not outlive its call to
// destroy them.
#include "live/kept_objects.hpp"

#include "commands/table.hpp"
#include "live/live_device.hpp"
#include "pipelines/pipeline_library.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {
namespace {

// Null for a kind of object that needs no other.
LiveDevice::Needs* needs_of(const Device& device, VkObjectType type) {
  LiveDevice::ObjectNeeds& all = *device.live->needs;
  switch (type) {
    case VK_OBJECT_TYPE_SAMPLER: return &all.samplers;
    case VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT: return &all.set_layouts;
    case VK_OBJECT_TYPE_PIPELINE_LAYOUT: return &all.pipeline_layouts;
    default: return nullptr;
  }
}

std::shared_ptr<const References> needs_of(const Device& device, RetainedObjects::Key object) {
  const LiveDevice::Needs* const needs = needs_of(device, object.first);
  return needs != nullptr ? needs->find(object.second) : nullptr;
}

template <class Handle>
void add_need(const Device& device, VkObjectType type, Handle handle, References& needs) {
  if (handle == VK_NULL_HANDLE) return;
  const RetainedObjects::Key key{type, handle_bits(handle)};
  needs.push_back(device.libraries->retained.retain(key));
  if (const auto more = needs_of(device, key))
    needs.insert(needs.end(), more->begin(), more->end());
}

template <class Info>
void add_needs(const Device& /*device*/, const Info& /*info*/, References& /*needs*/) {}

void add_needs(const Device& device, const VkSamplerCreateInfo& info, References& needs) {
  if (const auto* ycbcr = find_in_chain<VkSamplerYcbcrConversionInfo>(
          info.pNext, VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_INFO)) {
    add_need(device, VK_OBJECT_TYPE_SAMPLER_YCBCR_CONVERSION, ycbcr->conversion, needs);
  }
}

void add_needs(const Device& device, const VkDescriptorSetLayoutCreateInfo& info,
               References& needs) {
  for (const auto& binding : array_of(info.pBindings, info.bindingCount)) {
    // For other types the pointer is ignored.
    const bool has_samplers = binding.descriptorType == VK_DESCRIPTOR_TYPE_SAMPLER ||
                              binding.descriptorType == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    if (!has_samplers || binding.pImmutableSamplers == nullptr) continue;
    for (VkSampler sampler : array_of(binding.pImmutableSamplers, binding.descriptorCount))
      add_need(device, VK_OBJECT_TYPE_SAMPLER, sampler, needs);
  }
}

void add_needs(const Device& device, const VkPipelineLayoutCreateInfo& info, References& needs) {
  for (VkDescriptorSetLayout layout : array_of(info.pSetLayouts, info.setLayoutCount))
    add_need(device, VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, layout, needs);
}

template <VkObjectType Type, class Command>
struct KeptKind;

template <VkObjectType Type, class Info, class Handle>
struct KeptKind<Type, VkResult(VKAPI_PTR*)(VkDevice, const Info*, const VkAllocationCallbacks*,
                                           Handle*)> {
  using Create = VkResult(VKAPI_PTR*)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*);
  using Destroy = void(VKAPI_PTR*)(VkDevice, Handle, const VkAllocationCallbacks*);

  static VkResult create(const Device& device, Create next, VkDevice handle, const Info* info,
                         const VkAllocationCallbacks* /*allocator*/, Handle* object) {
    const VkResult result = next(handle, info, nullptr, object);
    if (result != VK_SUCCESS) return result;
    try {
      References needs;
      add_needs(device, *info, needs);
      LiveDevice::Needs* const all = needs_of(device, Type);
      if (all == nullptr || needs.empty()) return result;
      all->add(handle_bits(*object), std::make_shared<const References>(std::move(needs)));
    } catch (const std::bad_alloc&) {
      device.log().warn("out of memory: a layout may lose what it was made from");
    }
    return result;
  }

  static void destroy(const Device& device, Destroy next, VkDevice handle, Handle object,
                      const VkAllocationCallbacks* /*allocator*/) {
    // They are to outlive it.
    const auto needs = needs_of(device, {Type, handle_bits(object)});
    if (LiveDevice::Needs* const all = needs_of(device, Type)) all->remove(handle_bits(object));
    device.libraries->retained.destroy(Type, next, handle, object);
  }
};

}  // namespace

void keep_objects(const Device& device, std::span<const RetainedObjects::Key> objects,
                  Recipe& recipe) {
  for (const RetainedObjects::Key& key : objects) {
    if (key.first == VK_OBJECT_TYPE_PIPELINE) continue;
    recipe.objects.push_back(device.libraries->retained.retain(key));
    if (auto needs = needs_of(device, key)) recipe.needs.push_back(std::move(needs));
  }
}

#define KEPT_HOOK(verb, Name, TYPE, function) \
  SHADERMEND_HOOK(vk##verb##Name, (&KeptKind<VK_OBJECT_TYPE_##TYPE, PFN_vkCreate##Name>::function))
#define KEPT(Name, TYPE) \
  KEPT_HOOK(Create, Name, TYPE, create), KEPT_HOOK(Destroy, Name, TYPE, destroy)

extern const DeviceHooks live_object_hooks{
    KEPT(SamplerYcbcrConversion, SAMPLER_YCBCR_CONVERSION),
    KEPT(SamplerYcbcrConversionKHR, SAMPLER_YCBCR_CONVERSION),
    KEPT(Sampler, SAMPLER),
    KEPT(DescriptorSetLayout, DESCRIPTOR_SET_LAYOUT),
    KEPT(PipelineLayout, PIPELINE_LAYOUT),
    KEPT(ShaderModule, SHADER_MODULE),
    KEPT(RenderPass, RENDER_PASS),
    KEPT_HOOK(Create, RenderPass2, RENDER_PASS, create),
    KEPT_HOOK(Create, RenderPass2KHR, RENDER_PASS, create),
};

#undef KEPT
#undef KEPT_HOOK

}  // namespace shadermend::layer
