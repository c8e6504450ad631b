#include "instrument/early_tests.hpp"

#include <algorithm>

#include "instrument/memory_access.hpp"
#include "spirv/edit/builtins.hpp"
#include "spirv/edit/hide.hpp"

namespace shadermend {
namespace {

bool writes_memory(Instruction instruction) {
  if (instruction.op() == spv::OpImageWrite || is_atomic(instruction.op())) return true;
  if (instruction.op() != spv::OpStore && instruction.op() != spv::OpCopyMemory &&
      instruction.op() != spv::OpCooperativeMatrixStoreKHR) {
    return false;
  }
  const spv::StorageClass storage = storage_of(instruction.arg(0));
  return !is_local(storage) && storage != spv::StorageClassOutput;
}

bool changes_coverage(Module& module) {
  const auto writes = [&](spv::BuiltIn builtin) {
    return !find_builtins(module, spv::StorageClassOutput, builtin).empty();
  };
  return writes(spv::BuiltInFragDepth) || writes(spv::BuiltInSampleMask) ||
         writes(spv::BuiltInFragStencilRefEXT) ||
         !module.find({spv::OpKill, spv::OpTerminateInvocation, spv::OpDemoteToHelperInvocation})
              .empty();
}

// It would see its own fragment's depth, and not the one before.
bool may_read_depth(Module& module) {
  return module.has_capability(spv::CapabilityInputAttachment) ||
         module.has_capability(spv::CapabilityTileImageDepthReadAccessEXT) ||
         module.has_capability(spv::CapabilityTileImageStencilReadAccessEXT);
}

}  // namespace

bool order_of_tests_matters(Module& module) {
  if (changes_coverage(module) || may_read_depth(module)) return true;
  for (const Instruction instruction : module.section(Section::Functions)) {
    if (writes_memory(instruction)) return true;
  }
  return std::ranges::any_of(entry_points(module, {Stage::Fragment}), [](const EntryPoint& entry) {
    return entry.mode(spv::ExecutionModePostDepthCoverage) ||
           entry.mode(spv::ExecutionModeDepthReplacing);
  });
}

bool can_test_early(Module& module) {
  return module.summary().stages.has(Stage::Fragment) && !order_of_tests_matters(module) &&
         std::ranges::none_of(entry_points(module, {Stage::Fragment}), has_early_tests);
}

void force_early_tests(Module& module) {
  for (const EntryPoint& entry : entry_points(module, {Stage::Fragment})) {
    entry.add_mode(spv::ExecutionModeEarlyFragmentTests);
  }
}

}  // namespace shadermend
