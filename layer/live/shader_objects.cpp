// Keeps a recipe for each shader object, or for those that are linked. As with pipelines, the
// application's allocator is not used.
#include <bit>

#include "commands/table.hpp"
#include "live/draft.hpp"
#include "live/kept_objects.hpp"
#include "pipelines/create_info_copy.hpp"
#include "pipelines/shader_module.hpp"
#include "pipelines/shader_object.hpp"
#include "pipelines/stage_use.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {

extern const DeviceHooks live_shader_object_hooks;

namespace {

void destroy_built_shader(const Device& device, std::uint64_t handle) {
  after<PFN_vkDestroyShaderEXT>(device, live_shader_object_hooks, "vkDestroyShaderEXT")(
      device.handle, std::bit_cast<VkShaderEXT>(handle), nullptr);
}

struct ShaderObjectRecipe final : Recipe {
  void rehearse(Device& device, std::span<const ShaderPointer> /*shaders*/) const override {
    const DrawState usual = usual_draw_state(last_linked(infos[0], infos));
    const DrawState varying = device.variants && device.variants->includes_shader_objects()
                                  ? device.variants->varying & (kNegativeOneToOne | kLaterStage)
                                  : 0;
    for (DrawState change = 0; change <= varying; ++change) {
      if ((change & ~varying) == 0) variant_digest(device, infos, usual ^ change);
    }
  }

  VkResult create(Device& device, std::span<const ShaderPointer> /*shaders*/,
                  const Handles& /*libraries*/, Handles& handles) const override {
    std::vector<VkShaderEXT> made(infos.size());
    handles.resize(infos.size());
    const VkResult result =
        after<PFN_vkCreateShadersEXT>(device, live_shader_object_hooks, "vkCreateShadersEXT")(
            device.handle, static_cast<std::uint32_t>(infos.size()), infos.data(), nullptr,
            made.data());
    std::ranges::transform(made, handles.begin(), handle_bits<VkShaderEXT>);
    return result;
  }

  std::vector<VkShaderCreateInfoEXT> infos;  // Their code is the shaders' own.
};

struct ShaderGroup {
  std::vector<std::uint32_t> members;  // Indices into the batch.
  Draft draft;
};

std::vector<ShaderGroup> groups_of(std::span<const VkShaderCreateInfoEXT> batch) {
  std::vector<ShaderGroup> groups;
  std::optional<std::size_t> linked;
  for (std::uint32_t i = 0; i < batch.size(); ++i) {
    if (is_linked(batch[i]) && linked) {
      groups[*linked].members.push_back(i);
      continue;
    }
    if (is_linked(batch[i])) linked = groups.size();
    groups.emplace_back().members.push_back(i);
  }
  return groups;
}

void describe_group(const Device& device, std::span<const VkShaderCreateInfoEXT> batch,
                    ShaderGroup& group) {
  Draft& draft = group.draft;
  draft.blueprint->destroy = destroy_built_shader;
  auto recipe = std::make_unique<ShaderObjectRecipe>();
  CreateInfoCopier copier(recipe->memory, CreateInfoCopier::Code::LeftOut);
  for (const std::uint32_t index : group.members) {
    VkShaderCreateInfoEXT& info = recipe->infos.emplace_back(batch[index]);
    const std::optional<Words> code = info.codeType == VK_SHADER_CODE_TYPE_SPIRV_EXT
                                          ? code_of(device, info.pCode, info.codeSize)
                                          : std::nullopt;
    draft.blueprint->is_from_binary = info.codeType == VK_SHADER_CODE_TYPE_BINARY_EXT;
    if (!code) return draft.mark_fixed("the layer does not have its code");
    draft.add_shader(device, *code, stage_from(info.stage), info.pName, info.pNext);
    if (info.flags & VK_SHADER_CREATE_INDIRECT_BINDABLE_BIT_EXT) {
      draft.mark_fixed("commands that the device generates may bind it");
    }
    if (!copier.copy(info)) draft.mark_fixed(copier.refusal);
    info.pCode = draft.blueprint->own_shaders.back()->code().data();
  }
  if (draft.is_fixed()) return;
  keep_objects(device, copier.objects, *recipe);
  draft.blueprint->recipe = std::move(recipe);
}

// Those that it cannot keep track of stay as they are. Throws std::bad_alloc.
void adopt_group(Device& device, ShaderGroup& group, const VkShaderCreateInfoEXT* infos,
                 const VkShaderEXT* shaders, bool fell_back) {
  Handles handles;
  for (const std::uint32_t index : group.members) {
    if (shaders[index] == VK_NULL_HANDLE) return;
    handles.push_back(handle_bits(shaders[index]));
  }
  const auto pipeline = group.draft.finish(device, handles, fell_back);
  std::uint32_t added = 0;
  try {
    for (; added < handles.size(); ++added) {
      device.live->shader_objects.add(
          handles[added], {pipeline, added, handles.size() > 1, infos[group.members[added]].stage});
    }
  } catch (const std::bad_alloc&) {
    while (added != 0) device.live->shader_objects.remove(handles[--added]);
    std::const_pointer_cast<Build>(pipeline->own)->handles.clear();
    throw;
  }
}

VkResult create_live_shaders(Device& device, PFN_vkCreateShadersEXT next, VkDevice handle,
                             std::uint32_t count, const VkShaderCreateInfoEXT* infos,
                             const VkAllocationCallbacks* /*allocator*/, VkShaderEXT* shaders) {
  const LiveDevice::Creation creation(*device.live);
  std::vector<ShaderGroup> groups;
  std::fill_n(shaders, count, VkShaderEXT{});
  try {
    groups = groups_of(array_of(infos, count));
    for (ShaderGroup& group : groups) {
      describe_group(device, array_of(infos, count), group);
      group.draft.prepare(device, creation.snapshot());
    }
  } catch (const std::bad_alloc&) {
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  }

  MendingScope scope(creation.snapshot(), MendingScope::Purpose::Application);
  const VkResult result = next(handle, count, infos, nullptr, shaders);
  try {
    for (ShaderGroup& group : groups)
      adopt_group(device, group, infos, shaders, scope.fallback.has_value());
  } catch (const std::bad_alloc&) {
    device.log().warn("out of memory: live changes will not reach a shader object");
  }
  return result;
}

void destroy_live_shader(const Device& device, PFN_vkDestroyShaderEXT next, VkDevice handle,
                         VkShaderEXT shader, const VkAllocationCallbacks* /*allocator*/) {
  if (device.live->shader_objects.find(handle_bits(shader)) == nullptr) {
    return next(handle, shader, nullptr);
  }
  device.live->shader_objects.remove(handle_bits(shader));
}

}  // namespace

const DeviceHooks live_shader_object_hooks{
    SHADERMEND_HOOK(vkCreateShadersEXT, create_live_shaders),
    SHADERMEND_HOOK(vkDestroyShaderEXT, destroy_live_shader),
};

}  // namespace shadermend::layer
