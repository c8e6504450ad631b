// Creates and destroys the variants of shader objects.
#include <utility>
#include <vector>

#include "commands/table.hpp"
#include "pipelines/shader_object.hpp"
#include "support/arrays.hpp"
#include "variants/shader_binaries.hpp"

namespace shadermend::layer {
namespace {

using Info = VkShaderCreateInfoEXT;

constexpr VkShaderStageFlags kBeforeRasterization =
    VK_SHADER_STAGE_VERTEX_BIT | kLaterStages | VK_SHADER_STAGE_MESH_BIT_EXT;

// `info`, with only that state's part if it has a packed binary.
Info for_state(Info info, DrawState state) {
  if (const auto binary = unpack_binary(info, state); !binary.empty()) {
    info.pCode = binary.data();
    info.codeSize = binary.size();
  }
  return info;
}

// One shader, or those that are linked: a draw must have all of these from one call.
class Group {
 public:
  Group(Device& device, const VkAllocationCallbacks* allocator)
      : device_(device), allocator_(allocator) {}
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  ~Group() {
    for (const auto& variants : variants_) {
      if (variants)
        variants->for_each_other(
            [&](VkShaderEXT other) { discard_shader(device_, other, allocator_); });
    }
  }

  // These two throw std::bad_alloc.
  void add(const Info& info, VkShaderEXT shader) {
    infos_.push_back(info);
    variants_.push_back(std::make_shared<ShaderVariants>());
    variants_.back()->own = shader;
  }

  VkResult create_variants(const Info& last) {
    const DrawState usual = usual_draw_state(last);
    DrawState varying = device_.variants->varying & kNegativeOneToOne;
    // Drawing with no later stage is allowed whatever nextStage says.
    if ((last.nextStage & kLaterStages) && last.stage != VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT)
      varying |= device_.variants->varying & kLaterStage;
    if (varying == 0) return VK_SUCCESS;

    // From the usual state outwards, so that the application's shaders serve wherever they can.
    std::array<std::uint64_t, kDrawStates> keys{};
    for (DrawState change = 0; change < kDrawStates; ++change) {
      keys[change] = (change & ~varying) != 0 ? keys[change & varying] : key_of(usual ^ change);
      const auto same =
          static_cast<DrawState>(std::ranges::find(keys, keys[change]) - keys.begin());
      if (same == change && change != 0) {
        if (const VkResult result = create(usual ^ change)) return result;
        continue;
      }
      for (const auto& each : variants_)
        each->handles[usual ^ change] = same == 0 ? each->own : each->handles[usual ^ same];
    }
    if (std::ranges::count(keys, keys[0]) == kDrawStates) return VK_SUCCESS;
    for (std::shared_ptr<ShaderVariants>& each : variants_) {
      each->last_stage = last.stage;
      device_.variants->shaders.add(handle_bits(each->own), each);
      each.reset();
    }
    return VK_SUCCESS;
  }

 private:
  // The same for states that need the same code.
  std::uint64_t key_of(DrawState state) const {
    if (infos_[0].codeType == VK_SHADER_CODE_TYPE_SPIRV_EXT)
      return variant_digest(device_, infos_, state);
    return handle_bits(unpack_binary(infos_[0], state).data());
  }

  VkResult create(DrawState state) {
    std::vector<Info> infos = infos_;
    for (Info& info : infos) info = for_state(info, state);
    std::vector<VkShaderEXT> shaders(infos.size());
    const VkResult result = create_variant(device_, infos, state, allocator_, shaders.data());
    for (std::size_t i = 0; i < shaders.size(); ++i) variants_[i]->handles[state] = shaders[i];
    return result;
  }

  Device& device_;
  const VkAllocationCallbacks* allocator_;
  std::vector<Info> infos_;
  std::vector<std::shared_ptr<ShaderVariants>> variants_;  // Null once the device has them.
};

// For the group whose latest stage before rasterization is `last`. It is destroyed if that fails.
VkResult add_shader_variants(Device& device, const Info& last, std::span<const Info> batch,
                             const VkAllocationCallbacks* allocator, VkShaderEXT* shaders) {
  // An unlinked shader's group is just itself, so there is no need to walk the batch.
  if (!is_linked(last)) {
    shaders += &last - batch.data();
    batch = {&last, 1};
  }
  const auto is_member = [&](std::size_t i) { return is_linked(batch[i]) == is_linked(last); };
  VkResult result = VK_SUCCESS;
  try {
    Group group(device, allocator);
    for (std::size_t i = 0; i < batch.size(); ++i) {
      if (!is_member(i)) continue;
      if (shaders[i] == VK_NULL_HANDLE) return VK_SUCCESS;
      group.add(batch[i], shaders[i]);
    }
    result = group.create_variants(last);
  } catch (const std::bad_alloc&) {
    result = VK_ERROR_OUT_OF_HOST_MEMORY;
  }
  for (std::size_t i = 0; result != VK_SUCCESS && i < batch.size(); ++i) {
    if (is_member(i)) discard_shader(device, std::exchange(shaders[i], VK_NULL_HANDLE), allocator);
  }
  return result;
}

VkResult create_shaders(Device& device, PFN_vkCreateShadersEXT next, VkDevice handle,
                        std::uint32_t count, const Info* infos,
                        const VkAllocationCallbacks* allocator, VkShaderEXT* shaders) {
  if (!device.variants->includes_shader_objects()) {
    return next(handle, count, infos, allocator, shaders);
  }
  const std::span<const Info> batch = array_of(infos, count);
  const auto first_linked = std::ranges::find_if(batch, [](const Info& each) {
    return is_linked(each) && (each.stage & kBeforeRasterization);
  });
  const Info* const last =
      first_linked != batch.end() ? &last_linked(*first_linked, batch) : nullptr;
  const auto last_of = [&](const Info& info) { return is_linked(info) && last ? last : &info; };

  Arena arena(device.allocator_or(allocator));
  Info* unpacked = nullptr;
  try {
    for (std::uint32_t i = 0; i < count; ++i) {
      if (unpack_binary(infos[i], 0).empty()) continue;
      if (unpacked == nullptr) unpacked = arena.copy_array(infos, count);
      unpacked[i] = for_state(infos[i], usual_draw_state(*last_of(infos[i])));
    }
  } catch (const std::bad_alloc&) {
    std::fill_n(shaders, count, VkShaderEXT{});
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  }

  VkResult worst = next(handle, count, unpacked != nullptr ? unpacked : infos, allocator, shaders);
  for (const Info& info : batch) {
    if (!(info.stage & kBeforeRasterization) || last_of(info) != &info) continue;
    const VkResult result = add_shader_variants(device, info, batch, allocator, shaders);
    if (result != VK_SUCCESS && worst >= 0) worst = result;
  }
  return worst;
}

void destroy_shader(const Device& device, PFN_vkDestroyShaderEXT next, VkDevice handle,
                    VkShaderEXT shader, const VkAllocationCallbacks* allocator) {
  destroy_variants(device.variants->shaders, handle_bits(shader),
                   [&](VkShaderEXT other) { next(handle, other, allocator); });
  next(handle, shader, allocator);
}

VkResult get_binary(const Device& device, PFN_vkGetShaderBinaryDataEXT next, VkDevice handle,
                    VkShaderEXT shader, std::size_t* size, void* data) {
  const auto variants = device.variants->shaders.find(handle_bits(shader));
  return variants ? pack_binaries(handle, next, *variants, size, data)
                  : next(handle, shader, size, data);
}

}  // namespace

extern const DeviceHooks shader_variant_hooks{
    SHADERMEND_HOOK(vkCreateShadersEXT, create_shaders),
    SHADERMEND_HOOK(vkDestroyShaderEXT, destroy_shader),
    SHADERMEND_HOOK(vkGetShaderBinaryDataEXT, get_binary),
};

}  // namespace shadermend::layer
