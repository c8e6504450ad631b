#include "pipelines/stage_host.hpp"

#include <bit>

#include "live/mending.hpp"
#include "patches/defects/crash_on.hpp"
#include "pipelines/workgroup_size.hpp"

namespace shadermend::layer {

namespace {

using RequiredSize = VkPipelineShaderStageRequiredSubgroupSizeCreateInfo;
constexpr auto kRequiredSize =
    VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO;

void require_subgroup_size(Arena& arena, const void*& chain, Word size) {
  if (size == 0 || find_in_chain(chain, kRequiredSize) != nullptr) return;
  add_to_chain(arena, chain, RequiredSize{kRequiredSize, nullptr, size});
}

class StageHost final : public PipelineState::Host {
 public:
  StageHost(const Device& device, Words code, const StageUse& use)
      : device_(device), code_(code), use_(use) {}

  std::string_view subgroup_size_refusal(Word size) const override;
  std::string_view refusal(HostAction action, Word subgroup_size) const override;

 private:
  std::string_view workgroup_refusal(Word size) const;
  std::string_view full_subgroups_refusal(Word required_size) const;

  const Device& device_;
  Words code_;
  const StageUse& use_;
};

std::string_view StageHost::subgroup_size_refusal(Word size) const {
  const auto& limits = device_.subgroup_limits;
  if (const auto* own = find_in_chain<RequiredSize>(use_.chain, kRequiredSize)) {
    return own->requiredSubgroupSize == size ? "" : "the application requires another size itself";
  }
  if (!device_.features.has(Feature::SubgroupSizeControl)) {
    return "the device lacks subgroupSizeControl";
  }
  if (!std::has_single_bit(size) || size < limits.minSubgroupSize ||
      size > limits.maxSubgroupSize) {
    return "the device has no subgroups of that size";
  }
  if ((limits.requiredSubgroupSizeStages & use_.stage) == 0) {
    return "the device cannot require a subgroup size in this stage";
  }
  if (use_.varying_subgroups) return "the application asks for a varying subgroup size";
  return kWorkgroupStages.has(stage_from(use_.stage)) ? workgroup_refusal(size) : "";
}

std::string_view StageHost::workgroup_refusal(Word size) const {
  const auto workgroup =
      workgroup_size(code_, stage_from(use_.stage), use_.entry, use_.specialization);
  if (!workgroup) return "the workgroup's size is computed, so it may not fit that subgroup size";
  const auto [x, y, z] = *workgroup;
  if (std::uint64_t{x} * y * z >
      std::uint64_t{size} * device_.subgroup_limits.maxComputeWorkgroupSubgroups) {
    return "the workgroup would have more subgroups than the device allows";
  }
  if (use_.full_subgroups && x % size != 0) {
    return "the application requires full subgroups, and the workgroup's width is not a multiple";
  }
  return "";
}

std::string_view StageHost::refusal(HostAction action, Word subgroup_size) const {
  switch (action) {
    case HostAction::FullSubgroups: return full_subgroups_refusal(subgroup_size);
    case HostAction::NoOptimization:
      return use_.is_shader_object ? "Vulkan has no such flag for a shader object" : "";
    case HostAction::BarrierBefore:
    case HostAction::BarrierAfter: break;
  }
  return device_.barriers ? "" : "it has to be on when the application creates its device";
}

std::string_view StageHost::full_subgroups_refusal(Word required_size) const {
  if (!kWorkgroupStages.has(stage_from(use_.stage))) return "this stage has no workgroups";
  if (!device_.features.has(Feature::FullSubgroups)) return "the device lacks computeFullSubgroups";
  if (const auto* own = find_in_chain<RequiredSize>(use_.chain, kRequiredSize))
    required_size = own->requiredSubgroupSize;
  const Word size = required_size != 0       ? required_size
                    : use_.varying_subgroups ? device_.subgroup_limits.maxSubgroupSize
                                             : device_.subgroup_size;
  const auto workgroup =
      workgroup_size(code_, stage_from(use_.stage), use_.entry, use_.specialization);
  if (!workgroup) return "the workgroup's width is computed, so it may not fit full subgroups";
  return size != 0 && (*workgroup)[0] % size == 0
             ? ""
             : "the workgroup's width is not a multiple of the subgroup size";
}

}  // namespace

ShaderResult mend_for(const Device& device, Words code, const StageUse& use,
                      const PipelineState& state, std::optional<LogMode> log_mode) {
  const StageHost host(device, code, use);
  Context context = device.context(state);
  context.pipeline.host = &host;
  ShaderResult mended = mend_on(device, code, context, log_mode);
  if (log_mode) suffer(simulated_fault(mended));
  return mended;
}

ShaderResult mend_on(const Device& device, Words code, const Context& context,
                     std::optional<LogMode> log_mode) {
  if (device.live) return mend_live(device, code, context, log_mode);
  return log_mode ? device.engine().mend(code, context, *log_mode)
                  : device.engine().mend_without_log(code, context);
}

void require_subgroups(Arena& arena, VkPipelineShaderStageCreateInfo& stage,
                       const HostRequirements& requirements) {
  require_subgroup_size(arena, stage.pNext, requirements.subgroup_size);
  if (requirements.actions.has(HostAction::FullSubgroups))
    stage.flags |= VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
}

void require_subgroups(Arena& arena, VkShaderCreateInfoEXT& shader,
                       const HostRequirements& requirements) {
  require_subgroup_size(arena, shader.pNext, requirements.subgroup_size);
  if (requirements.actions.has(HostAction::FullSubgroups))
    shader.flags |= VK_SHADER_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT;
}

}  // namespace shadermend::layer
