// Shared memory starts with what an earlier workgroup left in it. Explicit stores need no device
// feature, unlike an initializer, and do not depend on the driver getting that right.
#include "pass/pass.hpp"
#include "spirv/edit/memory_initializer.hpp"

namespace shadermend::patches {
namespace {

void run(Pass& pass) {
  Module& module = pass.module();
  const Usage usage(module);
  MemoryInitializer zeros(module, 0);
  for (const EntryPoint& entry : entry_points(module, kWorkgroupStages)) {
    pass.count(zeros.fill_shared(entry, usage.variables(entry.function_id())));
  }
}

}  // namespace

extern constexpr Patch zero_shared{
    .name = "zero-shared",
    .group = Group::Memory,
    .neutral = true,
    .summary = "Starts workgroup (shared) memory at zero.",
    .mends =
        "Tiles of noise or flicker from a compute, task or mesh shader that reads or accumulates "
        "into shared memory which it never cleared, and so sees an earlier workgroup's data.",
    .cost =
        "One store for each element, spread over the workgroup's invocations, and one barrier at "
        "the start of the shader.",
    .declines =
        "It leaves variables that have an initializer, untyped variables, buffer addresses and a "
        "task shader's payload.",
    .stages = kWorkgroupStages,
    .triggers = {spv::StorageClassWorkgroup},
    .run = run,
};

}  // namespace shadermend::patches
