#include "caches/module_identifier.hpp"

#include <cstring>

#include "bindings/host_feed.hpp"
#include "caches/digest.hpp"
#include "caches/identifiers.hpp"
#include "caches/stage_key.hpp"
#include "commands/table.hpp"
#include "engine/cached_shaders.hpp"
#include "pipelines/fallback.hpp"
#include "pipelines/shader_module.hpp"
#include "pipelines/stage_host.hpp"
#include "spirv/edit/mesh_count.hpp"

namespace shadermend::layer {
namespace {

using Identifier = VkShaderModuleIdentifierEXT;
using GivenIdentifier = VkPipelineShaderStageModuleIdentifierCreateInfoEXT;
constexpr auto kGivenIdentifier =
    VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT;

// The second kind of identifier.
struct ByHash {
  std::uint64_t digest;
  std::uint64_t shader;
};

void name_by_hash(const Device& device, Words original, Identifier& identifier) {
  device.identifiers->store.open();
  const ByHash name{device.identifiers->digest, module_hash(original)};
  identifier.identifierSize = sizeof name;
  std::memcpy(identifier.identifier, &name, sizeof name);
}

std::optional<std::uint64_t> hash_in(const Device& device, const GivenIdentifier& given) {
  ByHash name{};
  if (given.identifierSize != sizeof name) return std::nullopt;
  std::memcpy(&name, given.pIdentifier, sizeof name);
  return name.digest == device.identifiers->digest ? std::optional(name.shader) : std::nullopt;
}

void mask(const Device& device, Identifier& identifier) {
  // After a fallback, a module may hold the original. No launch can take this other mask off.
  const std::uint64_t spoiler = device.identifiers->store.has_fallbacks() ? 1 : 0;
  mix_into({identifier.identifier, identifier.identifierSize},
           device.identifiers->digest ^ spoiler);
}

void identify_module(const Device& device, PFN_vkGetShaderModuleIdentifierEXT next, VkDevice handle,
                     VkShaderModule module, Identifier* identifier) {
  const auto kept = device.kept_modules.find(module);
  if (kept && !kept->depends_on.empty()) return name_by_hash(device, kept->original, *identifier);
  next(handle, module, identifier);
  mask(device, *identifier);
}

// It must equal the identifier of a module created from `info`.
void identify_code(const Device& device, PFN_vkGetShaderModuleCreateInfoIdentifierEXT next,
                   VkDevice handle, const VkShaderModuleCreateInfo* info, Identifier* identifier) {
  ShaderResult mended;
  try {
    if (const auto code = code_of(device, info->pCode, info->codeSize)) {
      mended = mend_on(device, *code, device.context(), std::nullopt);
      if (!mended.depends_on.empty()) return name_by_hash(device, *code, *identifier);
    }
  } catch (const std::bad_alloc&) {
    warn_of_no_memory(device);
  }
  const VkShaderModuleCreateInfo edited = with_code(*info, mended.words);
  next(handle, mended.changed() ? &edited : info, identifier);
  mask(device, *identifier);
}

// A dump must see every shader, and a live device needs its code.
bool accepts_identifiers(const Device& device) {
  return device.identifiers && !device.identifiers->store.has_fallbacks() &&
         !device.engine().records_names() && !device.engine().live();
}

// `identify` asks the driver for the identifier of the code that it gets.
template <class Identify>
void store(const Device& device, StoredStage stage, Identify identify) noexcept try {
  Identifier identifier{VK_STRUCTURE_TYPE_SHADER_MODULE_IDENTIFIER_EXT};
  identify(&identifier);
  stage.identifier_size = static_cast<std::uint16_t>(identifier.identifierSize);
  std::memcpy(stage.identifier.data(), identifier.identifier, identifier.identifierSize);
  device.identifiers->store.add(stage);
} catch (const std::bad_alloc&) {
  return;
}

}  // namespace

void remember_stage(const Device& device, const StageUse& use, const PipelineState& state,
                    Words original, const ShaderResult& mended) noexcept {
  if (!accepts_identifiers(device) || mended.depends_on.empty()) return;
  // An identifier would bring back this shader without the change to its task shader. Where the
  // patch declined, it would bring that back for every other task shader too.
  if (state.has_task_stage && relays_mesh_counts(device) &&
      (reads_workgroup_count(original) || receives_mesh_count(mended.words))) {
    return;
  }
  const auto& [inputs, subgroup_size, actions] = mended.requirements;
  const StoredStage stage{.key = stage_key(device, module_hash(original), use, state),
                          .depends_on = static_cast<std::uint32_t>(mended.depends_on.bits()),
                          .actions = static_cast<std::uint32_t>(actions.bits()),
                          .subgroup_size = subgroup_size,
                          .inputs = static_cast<std::uint8_t>(mended.changed() ? inputs.bits() : 0),
                          .is_patched = mended.changed() || mended.requirements.change_stage()};
  store(device, stage, [&](Identifier* identifier) {
    const VkShaderModuleCreateInfo info = with_code({VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO},
                                                    mended.changed() ? mended.words : original);
    device.next.GetShaderModuleCreateInfoIdentifierEXT(device.handle, &info, identifier);
  });
}

void remember_stage(const Device& device, const StageUse& use, const PipelineState& state,
                    const KeptModule& kept, VkShaderModule module) noexcept {
  if (!accepts_identifiers(device) || kept.depends_on.empty()) return;
  const StoredStage stage{.key = stage_key(device, module_hash(kept.original), use, state),
                          .depends_on = static_cast<std::uint32_t>(kept.depends_on.bits()),
                          .is_patched = kept.changed};
  store(device, stage, [&](Identifier* identifier) {
    device.next.GetShaderModuleIdentifierEXT(device.handle, module, identifier);
  });
}

bool has_identifier(const VkPipelineShaderStageCreateInfo& stage) {
  const auto* identifier = find_in_chain<GivenIdentifier>(stage.pNext, kGivenIdentifier);
  return identifier != nullptr && identifier->identifierSize != 0;
}

std::optional<IdentifiedStage> resolve_identifier(const Device& device, Arena& arena,
                                                  VkPipelineShaderStageCreateInfo& stage,
                                                  const PipelineState& pipeline) {
  if (!accepts_identifiers(device)) return std::nullopt;
  auto* given = static_cast<GivenIdentifier*>(edit_in_chain(arena, stage.pNext, kGivenIdentifier));
  if (given == nullptr) return std::nullopt;

  IdentifiedStage identified;
  if (const std::optional<std::uint64_t> shader = hash_in(device, *given)) {
    const StageUse use = use_of(stage);
    const std::optional<StoredStage> stored =
        device.identifiers->store.find(stage_key(device, *shader, use, state_for(use, pipeline)));
    if (!stored) return std::nullopt;
    given->identifierSize = stored->identifier_size;
    given->pIdentifier = arena.copy(stored->identifier)->data();
    const auto actions = HostActions::from_bits(stored->actions);
    require_subgroups(arena, stage, {.subgroup_size = stored->subgroup_size, .actions = actions});
    identified = {PipelineParts::from_bits(stored->depends_on),
                  HostInputs::from_bits(stored->inputs), actions,
                  stored->is_patched != 0 ? shader : std::nullopt};
  } else {
    std::uint8_t* const bytes = arena.copy_array(given->pIdentifier, given->identifierSize);
    mix_into({bytes, given->identifierSize}, device.identifiers->digest);
    given->pIdentifier = bytes;
  }
  note_cached_shader(*device.physical->instance.configuration);
  return identified;
}

extern const DeviceHooks module_identifier_hooks{
    SHADERMEND_HOOK(vkGetShaderModuleIdentifierEXT, identify_module),
    SHADERMEND_HOOK(vkGetShaderModuleCreateInfoIdentifierEXT, identify_code),
};

}  // namespace shadermend::layer
