// Shaders are often written for one vendor's subgroups: 32 lanes, or 64.
#include <bit>

#include "pass/pass.hpp"
#include "spirv/edit/builtins.hpp"

namespace shadermend::patches {
namespace {

void check(const PatchConfig& options) {
  if (!options.has("size") && !options.has("report"))
    throw BadPatchConfig("needs size=N or report=N");
  for (const char* name : {"size", "report"}) {
    if (options.has(name) && !std::has_single_bit(options.integer(name))) {
      throw BadPatchConfig(std::string(name) + " must be a power of two from 1 to 128");
    }
  }
}

// A workgroup can rely on its lanes running together without ever naming a subgroup.
bool can_depend_on_size(const ModuleSummary& summary) {
  for (const spv::Capability capability :
       {spv::CapabilityGroupNonUniform, spv::CapabilityGroupNonUniformVote,
        spv::CapabilityGroupNonUniformArithmetic, spv::CapabilityGroupNonUniformBallot,
        spv::CapabilityGroupNonUniformShuffle, spv::CapabilityGroupNonUniformShuffleRelative,
        spv::CapabilityGroupNonUniformClustered, spv::CapabilityGroupNonUniformQuad,
        spv::CapabilityGroupNonUniformPartitionedNV, spv::CapabilityGroupNonUniformRotateKHR,
        spv::CapabilitySubgroupBallotKHR, spv::CapabilitySubgroupVoteKHR, spv::CapabilityGroups}) {
    if (summary.has(capability)) return true;
  }
  return summary.stages.has_any(kWorkgroupStages);
}

void require_size(Pass& pass, Word size) {
  const auto* host = pass.pipeline(PipelinePart::SubgroupSize).host;
  if (!host) {
    Pass::decline(
        "only the layer can require a size, as it creates a pipeline; report=N needs none");
  }
  const std::string_view refusal = host->subgroup_size_refusal(size);
  if (!refusal.empty()) Pass::decline(std::string(refusal));
  pass.report.requirements.subgroup_size = size;
  pass.report.unfinished = true;  // A mark would keep the next pipeline from asking.
  pass.count();
}

void run(Pass& pass) {
  Module& module = pass.module();
  const PatchConfig& options = pass.options();
  if (!can_depend_on_size(module.summary())) return;
  if (options.has("size")) require_size(pass, options.integer("size"));
  if (!options.has("report")) return;
  pass.count(replace_input(
      module, Stages::all(), spv::BuiltInSubgroupSize,
      [&](Builder&, const EntryPoint&) { return module.uint(options.integer("report")); }));
}

}  // namespace

extern constexpr Patch subgroup_size{
    .name = "subgroup-size",
    .group = Group::Control,
    .summary = "Requires a subgroup size of the driver, or changes the size that a shader reads.",
    .mends =
        "Lighting is blocky or noisy, or the game hangs, because a shader assumes the subgroup "
        "size of the hardware that it was written on.",
    .cost = "It adds no instructions, but the size may not be the driver's fastest.",
    .declines =
        "With `size`, it declines outside the layer, without subgroupSizeControl, where the "
        "device cannot give that size to the stage or the workgroup, and where the application "
        "asks for a size itself. It leaves shaders that have neither workgroups nor subgroup "
        "operations.",
    .options = {{.name = "size",
                 .type = OptionType::Integer,
                 .summary = "The size to require as the pipeline is created; a power of two.",
                 .min = 1,
                 .max = 128},
                {.name = "report",
                 .type = OptionType::Integer,
                 .summary = "What the shader reads as SubgroupSize, whatever the real size is.",
                 .min = 1,
                 .max = 128}},
    .wants = {Feature::SubgroupSizeControl},
    .check = check,
    .run = run,
};

}  // namespace shadermend::patches
