#include "spirv/link/builtin_inputs.hpp"

#include "spirv/edit/builtins.hpp"

namespace shadermend {
namespace {

// In the ray tracing stages, an invocation can move to another subgroup.
constexpr Stages kFixedSubgroups = Stages{Stage::Vertex, Stage::TessControl, Stage::TessEvaluation,
                                          Stage::Geometry, Stage::Fragment} |
                                   kWorkgroupStages;

constexpr spv::Capability kForSubgroups = spv::CapabilityGroupNonUniform;
constexpr spv::Capability kForMasks = spv::CapabilityGroupNonUniformBallot;

constexpr LibraryInput kLibraryInputs[] = {
    {spv::BuiltInHelperInvocation, "gl_HelperInvocation", {Stage::Fragment}},
    {spv::BuiltInFragCoord, "gl_FragCoord", {Stage::Fragment}},
    {spv::BuiltInFrontFacing, "gl_FrontFacing", {Stage::Fragment}},
    {spv::BuiltInPointCoord, "gl_PointCoord", {Stage::Fragment}},
    {spv::BuiltInVertexIndex, "gl_VertexIndex", {Stage::Vertex}},
    {spv::BuiltInInstanceIndex, "gl_InstanceIndex", {Stage::Vertex}},
    {spv::BuiltInLocalInvocationId, "gl_LocalInvocationID", kWorkgroupStages},
    {spv::BuiltInLocalInvocationIndex, "gl_LocalInvocationIndex", kWorkgroupStages},
    {spv::BuiltInGlobalInvocationId, "gl_GlobalInvocationID", kWorkgroupStages},
    {spv::BuiltInWorkgroupId, "gl_WorkGroupID", kWorkgroupStages},
    {spv::BuiltInNumWorkgroups, "gl_NumWorkGroups", kWorkgroupStages},
    {spv::BuiltInNumSubgroups, "gl_NumSubgroups", kWorkgroupStages, kForSubgroups},
    {spv::BuiltInSubgroupId, "gl_SubgroupID", kWorkgroupStages, kForSubgroups},
    {spv::BuiltInSubgroupSize, "gl_SubgroupSize", kFixedSubgroups, kForSubgroups},
    {spv::BuiltInSubgroupLocalInvocationId, "gl_SubgroupInvocationID", kFixedSubgroups,
     kForSubgroups},
    {spv::BuiltInSubgroupEqMask, "gl_SubgroupEqMask", kFixedSubgroups, kForMasks},
    {spv::BuiltInSubgroupGeMask, "gl_SubgroupGeMask", kFixedSubgroups, kForMasks},
    {spv::BuiltInSubgroupGtMask, "gl_SubgroupGtMask", kFixedSubgroups, kForMasks},
    {spv::BuiltInSubgroupLeMask, "gl_SubgroupLeMask", kFixedSubgroups, kForMasks},
    {spv::BuiltInSubgroupLtMask, "gl_SubgroupLtMask", kFixedSubgroups, kForMasks},
};

}  // namespace

const LibraryInput* find_library_input(Word builtin) {
  for (const LibraryInput& input : kLibraryInputs) {
    if (static_cast<Word>(input.builtin) == builtin) return &input;
  }
  return nullptr;
}

Value copy_of_input(const LibraryInput& input, Type type) {
  Module& module = type.module();
  // Every device of Vulkan 1.1 has it.
  if (input.capability == kForSubgroups) module.add_capability(kForSubgroups);
  const Value copy = module.add_variable(spv::StorageClassPrivate, type, module.null(type));
  for (const EntryPoint& entry : entry_points(module)) entry.add_to_interface(copy);
  for (const EntryPoint& entry : entry_points(module, input.stages)) {
    Builder b = Builder::at_start(entry.function());
    b.store(copy, read_builtin(b, entry, input.builtin, type));
  }
  return copy;
}

}  // namespace shadermend
