#include "pipelines/shader_object.hpp"

#include "barriers/barrier_state.hpp"
#include "base/digest.hpp"
#include "bindings/host_feed.hpp"
#include "caches/shader_binary.hpp"
#include "commands/table.hpp"
#include "device/object_names.hpp"
#include "pipelines/fallback.hpp"
#include "pipelines/rewrite.hpp"
#include "pipelines/shader_module.hpp"
#include "pipelines/stage_host.hpp"
#include "pipelines/stage_use.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {
namespace {

using ShaderInfo = VkShaderCreateInfoEXT;
using Infos = std::span<const ShaderInfo>;

std::optional<Stage> last_stage(const ShaderInfo& last, DrawState draw_state) {
  Stages stages{stage_from(last.stage)};
  if (draw_state & kLaterStage) {
    if (last.nextStage & kLaterStages & ~VK_SHADER_STAGE_GEOMETRY_BIT)
      stages.add(Stage::TessEvaluation);
    if (last.nextStage & VK_SHADER_STAGE_GEOMETRY_BIT) stages.add(Stage::Geometry);
  }
  if (last.nextStage & VK_SHADER_STAGE_MESH_BIT_EXT) stages.add(Stage::Mesh);
  return last_position_stage(stages);
}

VkPipelineLayoutCreateInfo layout_of(const ShaderInfo& info) {
  return {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
          .setLayoutCount = info.setLayoutCount,
          .pSetLayouts = info.pSetLayouts,
          .pushConstantRangeCount = info.pushConstantRangeCount,
          .pPushConstantRanges = info.pPushConstantRanges};
}

// A graphics shader may be bound beside one that is, and must then have the same layout.
bool may_be_generated(const HostFeed& feed, const ShaderInfo& info) {
  return bind_point_of(info.stage) == kGraphicsPoint
             ? feed.has_generated_commands
             : (info.flags & VK_SHADER_CREATE_INDIRECT_BINDABLE_BIT_EXT) != 0;
}

bool follows_task(const Device& device, const ShaderInfo& info) {
  return device.feed && device.feed->has_task_shaders &&
         (info.flags & VK_SHADER_CREATE_NO_TASK_SHADER_BIT_EXT) == 0;
}

void destroy_shader(Device& device, PFN_vkDestroyShaderEXT next, VkDevice handle,
                    VkShaderEXT shader, const VkAllocationCallbacks* allocator) {
  device.shader_hashes.remove(handle_bits(shader));
  next(handle, shader, allocator);
}

// One call of the driver, with one version of the batch.
class Attempt {
 public:
  Attempt(Device& device, PFN_vkCreateShadersEXT next, Infos infos,
          const VkAllocationCallbacks* allocator, VkShaderEXT* shaders,
          std::optional<DrawState> draw_state)
      : device_(device),
        draw_state_(draw_state),
        next_(next),
        infos_(infos),
        allocator_(allocator),
        shaders_(shaders),
        arena_(device.allocator_or(allocator)) {}

  // Throws std::bad_alloc, leaving no shader behind.
  VkResult run(CodeVersion version, std::optional<LogMode> log_mode) {
    std::fill_n(shaders_, infos_.size(), VkShaderEXT{});
    for (std::size_t i = 0; i < infos_.size(); ++i) {
      if (infos_[i].codeType == VK_SHADER_CODE_TYPE_BINARY_EXT) {
        refused_binary = !unwrap(i);
        if (refused_binary) return VK_ERROR_INCOMPATIBLE_SHADER_BINARY_EXT;
      } else if (infos_[i].codeType == VK_SHADER_CODE_TYPE_SPIRV_EXT) {
        const HostInputs inputs =
            version == CodeVersion::Patched ? mend(i, log_mode) : HostInputs();
        if (!add_own_set(i, inputs)) throw std::bad_alloc();
      }
    }
    const VkResult result =
        next_(device_.handle, static_cast<std::uint32_t>(infos_.size()),
              copies_ != nullptr ? copies_ : infos_.data(), allocator_, shaders_);
    try {
      remember();
    } catch (const std::bad_alloc&) {
      destroy_all();
      throw;
    }
    return result;
  }

  // Of the code that the driver would get. Throws std::bad_alloc.
  std::uint64_t digest() {
    Digest digest;
    for (std::size_t i = 0; i < infos_.size(); ++i) {
      mend(i, std::nullopt);
      const ShaderInfo& info = copies_ != nullptr ? copies_[i] : infos_[i];
      digest.add({static_cast<const char*>(info.pCode), info.codeSize});
    }
    return digest.value();
  }

  void destroy_all() {
    for (VkShaderEXT& shader : std::span(shaders_, infos_.size())) {
      if (shader != VK_NULL_HANDLE) discard_shader(device_, shader, allocator_);
      shader = VK_NULL_HANDLE;
    }
  }

  PatchedShaders patched;
  bool refused_binary = false;  // By the layer, so the driver has not been called.

 private:
  ShaderInfo& edit(std::size_t i) {
    if (copies_ == nullptr) copies_ = arena_.copy_array(infos_.data(), infos_.size());
    return copies_[i];
  }

  bool unwrap(std::size_t i) {
    const std::optional<ShaderBinary> binary = open_shader_binary(device_, infos_[i]);
    if (!binary) return false;
    edit(i).pCode = binary->data;
    edit(i).codeSize = binary->size;
    if (device_.barriers) actions_.emplace_back(i, binary->actions);
    return add_own_set(i, binary->inputs);
  }

  PipelineState state_of(const ShaderInfo& info) const {
    const ShaderInfo& last = last_linked(info, infos_);
    const DrawState draw_state = draw_state_.value_or(usual_draw_state(last));
    PipelineState state{.last_stage = last_stage(last, draw_state),
                        .negative_one_to_one = (draw_state & kNegativeOneToOne) != 0,
                        .alpha_to_coverage = true,
                        .has_task_stage = follows_task(device_, info)};
    if (device_.coarse_shading != CoarseShading::DensityMap ||
        (info.flags & VK_SHADER_CREATE_FRAGMENT_DENSITY_MAP_ATTACHMENT_BIT_EXT)) {
      state.coarse_shading = device_.coarse_shading;
    }
    return state;
  }

  // Returns what the shader then reads from the host.
  HostInputs mend(std::size_t i, std::optional<LogMode> log_mode) {
    const ShaderInfo& info = infos_[i];
    const std::optional<Words> code = code_of(device_, info.pCode, info.codeSize);
    if (!code) return {};
    const StageUse use{
        .stage = info.stage,
        .entry = info.pName,
        .chain = info.pNext,
        .specialization = info.pSpecializationInfo,
        .varying_subgroups =
            (info.flags & VK_SHADER_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT_EXT) != 0,
        .full_subgroups = (info.flags & VK_SHADER_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT) != 0,
        .is_shader_object = true};
    PipelineState state = state_of(info);
    std::optional<PrivateLayout> layout;
    if (device_.feed) {
      state.layout = &layout.emplace(*device_.feed, layout_of(info), false).host;
      if (may_be_generated(*device_.feed, info))
        layout->host.refusals.add(HostInputs::all(), kGeneratedRefusal);
    }
    ShaderResult mended = mend_for(device_, *code, use, state_for(use, state), log_mode);
    if (!mended.changed() && !mended.requirements.change_stage()) return {};

    const HostInputs inputs = mended.changed() ? mended.requirements.inputs : HostInputs();
    require_subgroups(arena_, edit(i), mended.requirements);
    if (device_.barriers) actions_.emplace_back(i, mended.requirements.actions);
    if (mended.changed()) {
      const Words words = code_.emplace_back(std::move(mended.words));
      edit(i).pCode = words.data();
      edit(i).codeSize = words.size_bytes();
    }
    patched.add(*code);
    return inputs;
  }

  // Graphics shaders that are bound together must have equal layouts, so all of them get the set.
  // Returns whether the shader can have its inputs.
  bool add_own_set(std::size_t i, HostInputs inputs) {
    const ShaderInfo& info = infos_[i];
    if (!device_.feed || may_be_generated(*device_.feed, info)) return inputs.empty();
    if (inputs.empty() &&
        (bind_point_of(info.stage) == kComputePoint || !device_.feed->feeds(kGraphicsPoint)))
      return true;
    LayoutPointer layout = PrivateLayout::create(*device_.feed, layout_of(info));
    if (!layout->has_own_set()) return inputs.empty();
    const VkPipelineLayoutCreateInfo wider = layout->with_own_set(arena_, layout_of(info));
    edit(i).setLayoutCount = wider.setLayoutCount;
    edit(i).pSetLayouts = wider.pSetLayouts;
    if (!inputs.empty()) fed_.emplace_back(i, FedProgram{std::move(layout), inputs});
    return true;
  }

  void remember() {
    for (const auto& [i, actions] : actions_) {
      if (shaders_[i])
        device_.barriers->add_shader(shaders_[i], actions,
                                     infos_[i].stage != VK_SHADER_STAGE_COMPUTE_BIT);
    }
    for (const auto& [i, program] : fed_) {
      if (shaders_[i])
        device_.feed->add_shader(shaders_[i], bind_point_of(infos_[i].stage), program);
    }
    for (std::size_t i = 0; i < infos_.size(); ++i) {
      if (!shaders_[i] || infos_[i].codeType != VK_SHADER_CODE_TYPE_SPIRV_EXT) continue;
      expect_name(device_, device_.shader_hashes, handle_bits(shaders_[i]),
                  {static_cast<const Word*>(infos_[i].pCode), infos_[i].codeSize / sizeof(Word)});
    }
  }

  Device& device_;
  std::optional<DrawState> draw_state_;  // Nothing for the shaders that the application gets.
  PFN_vkCreateShadersEXT next_;
  Infos infos_;
  const VkAllocationCallbacks* allocator_;
  VkShaderEXT* shaders_;
  Arena arena_;
  ShaderInfo* copies_ = nullptr;
  std::vector<std::vector<Word>> code_;
  std::vector<std::pair<std::size_t, FedProgram>> fed_;
  std::vector<std::pair<std::size_t, HostActions>> actions_;
};

// Returns nothing if the batch failed and is to be taken apart.
std::optional<VkResult> create_together(Device& device, PFN_vkCreateShadersEXT next, Infos infos,
                                        const VkAllocationCallbacks* allocator,
                                        VkShaderEXT* shaders, std::optional<LogMode> log_mode,
                                        std::optional<DrawState> draw_state = {}) {
  try {
    Attempt attempt(device, next, infos, allocator, shaders, draw_state);
    const VkResult result = attempt.run(CodeVersion::Patched, log_mode);
    const bool separable = infos.size() > 1 && std::none_of(infos.begin(), infos.end(), is_linked);
    // The application takes the first null shader for the one at fault.
    if (separable && attempt.refused_binary) return {};
    if (!may_be_rejection(result) || attempt.patched.empty()) return result;
    attempt.destroy_all();
    if (separable) return {};
    warn_of_rejection(device, attempt.patched, result);
  } catch (const std::bad_alloc&) {
    warn_of_no_memory(device);
  }
  try {
    return Attempt(device, next, infos, allocator, shaders, draw_state)
        .run(CodeVersion::Original, log_mode);
  } catch (const std::bad_alloc&) {
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  }
}

VkResult create_shaders(Device& device, PFN_vkCreateShadersEXT next, VkDevice, std::uint32_t count,
                        const ShaderInfo* infos, const VkAllocationCallbacks* allocator,
                        VkShaderEXT* shaders) {
  auto result = create_together(device, next, {infos, count}, allocator, shaders, LogMode::First);
  if (result) return *result;

  // One at a time, so that only those that the driver rejects lose their patches.
  result = VK_SUCCESS;
  for (std::uint32_t i = 0; i < count && result == VK_SUCCESS; ++i) {
    result = create_together(device, next, {infos + i, 1}, allocator, shaders + i, std::nullopt);
  }
  return result.value_or(VK_ERROR_UNKNOWN);
}

}  // namespace

void discard_shader(const Device& device, VkShaderEXT shader,
                    const VkAllocationCallbacks* allocator) {
  reinterpret_cast<PFN_vkDestroyShaderEXT>(device.hooks.first("vkDestroyShaderEXT"))(
      device.handle, shader, allocator);
}

const ShaderInfo& last_linked(const ShaderInfo& info, Infos batch) {
  const ShaderInfo* last = &info;
  for (const ShaderInfo& other : batch) {
    if (is_linked(info) && is_linked(other) && (other.stage & kLaterStages) &&
        other.stage > last->stage)
      last = &other;
  }
  return *last;
}

DrawState usual_draw_state(const ShaderInfo& last) {
  const bool followed =
      (last.nextStage & kLaterStages) && !(last.nextStage & VK_SHADER_STAGE_FRAGMENT_BIT);
  return followed ? kLaterStage : 0;
}

std::uint64_t variant_digest(Device& device, Infos group, DrawState state) {
  return Attempt(device, nullptr, group, nullptr, nullptr, state).digest();
}

VkResult create_variant(Device& device, Infos group, DrawState state,
                        const VkAllocationCallbacks* allocator, VkShaderEXT* shaders) {
  return create_together(device, device.next.CreateShadersEXT, group, allocator, shaders,
                         LogMode::Repeat, state)
      .value_or(VK_ERROR_UNKNOWN);
}

extern const DeviceHooks shader_object_hooks{
    SHADERMEND_HOOK(vkCreateShadersEXT, create_shaders),
    SHADERMEND_HOOK(vkDestroyShaderEXT, destroy_shader),
};

}  // namespace shadermend::layer
