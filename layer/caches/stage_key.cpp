#include "caches/stage_key.hpp"

#include "base/digest.hpp"
#include "pass/host_layout.hpp"
#include "support/arrays.hpp"

namespace shadermend::layer {
namespace {

void add(Digest& digest, std::string_view text) { digest.add(text); }

template <class Number>
void add(Digest& digest, const Number& number) {
  digest.add(static_cast<std::uint64_t>(number));
}

template <class Number>
void add(Digest& digest, const std::optional<Number>& number) {
  digest.add(number ? static_cast<std::uint64_t>(*number) + 1 : 0);
}

template <class... Parts>
void add_all(Digest& digest, const Parts&... parts) {
  (add(digest, parts), ...);
}

void add_layout(Digest& digest, const HostLayout& layout) {
  add_all(digest, layout.own_set, layout.refusals.supplied().bits());
  for (const auto& [set, binding, count, is_variable, ranges, first_range] : layout.bindings) {
    add_all(digest, set, binding, count, is_variable, ranges, first_range);
  }
}

// What decides whether a subgroup size, or full subgroups, can be required.
void add_subgroup_terms(Digest& digest, const Device& device, const StageUse& use) {
  const auto& limits = device.subgroup_limits;
  const auto* required = find_in_chain<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(
      use.chain, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
  add_all(digest, device.subgroup_size, limits.minSubgroupSize, limits.maxSubgroupSize,
          limits.maxComputeWorkgroupSubgroups, limits.requiredSubgroupSizeStages,
          required != nullptr ? required->requiredSubgroupSize : 0, use.varying_subgroups,
          use.full_subgroups);
  if (use.specialization == nullptr) return;
  const VkSpecializationInfo& constants = *use.specialization;
  const std::string_view data(static_cast<const char*>(constants.pData), constants.dataSize);
  for (const auto& constant : array_of(constants.pMapEntries, constants.mapEntryCount)) {
    if (constant.offset > data.size()) continue;
    add_all(digest, constant.constantID, data.substr(constant.offset, constant.size));
  }
}

}  // namespace

std::uint64_t stage_key(const Device& device, std::uint64_t shader, const StageUse& use,
                        const PipelineState& state) {
  // By position, so that a new member cannot be left out: it would bring back the wrong code.
  const auto& [stage, entry, sample_shading, last_stage, negative_one_to_one, coarse_shading,
               alpha_to_coverage, layout, has_task_stage, host, robust_storage, robust_uniform] =
      state;
  Digest digest;
  add_all(digest, shader, stage, entry, sample_shading, last_stage, negative_one_to_one,
          coarse_shading, alpha_to_coverage, has_task_stage, robust_storage, robust_uniform);
  if (layout != nullptr) add_layout(digest, *layout);
  if (device.engine().may_apply("subgroup-size") || device.engine().may_apply("full-subgroups"))
    add_subgroup_terms(digest, device, use);
  return digest.value();
}

}  // namespace shadermend::layer
