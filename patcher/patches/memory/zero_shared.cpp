// Shared memory starts with what an earlier workgroup left in it. Explicit stores need no device
// feature, unlike an initializer, and do not depend on the driver getting that right.
#include <algorithm>

#include "pass/pass.hpp"
#include "patches/memory/written_first.hpp"
#include "spirv/edit/memory_initializer.hpp"

namespace shadermend::patches {
namespace {

void run(Pass& pass) {
  Module& module = pass.module();
  if (module.summary().has(spv::OpUntypedVariableKHR)) {
    for (const Instruction global : module.section(Section::Globals)) {
      if (global.op() == spv::OpUntypedVariableKHR &&
          global.word(3) == spv::StorageClassWorkgroup) {
        pass.leave("a shared variable is untyped");
      }
    }
  }
  const Usage usage(module);
  MemoryInitializer zeros(module, 0);
  const std::vector<EntryPoint> entries = entry_points(module, kWorkgroupStages);
  const std::vector<std::vector<Id>> written = shared_written_first(entries, usage);
  for (std::size_t at = 0; at < entries.size(); ++at) {
    std::vector<Id> variables = usage.variables(entries[at].function_id());
    std::erase_if(variables, [&](Id id) { return std::ranges::binary_search(written[at], id); });
    pass.count(zeros.fill_shared(entries[at], variables));
  }
}

}  // namespace

extern constexpr Patch zero_shared{
    .name = "zero-shared",
    .group = Group::Memory,
    .neutral = true,
    .summary = "Starts workgroup (shared) memory at zero.",
    .mends =
        "Tiles of noise or flicker appear, because a compute, task or mesh shader reads or adds "
        "to shared memory that it never cleared, and so sees an earlier workgroup's data.",
    .cost =
        "The workgroup's invocations store each element once between them, and then wait at one "
        "barrier.",
    .declines =
        "It leaves variables that have an initializer, untyped variables, buffer addresses and a "
        "task shader's payload. It also leaves an array of which each invocation writes its own "
        "element, where none is read until after a barrier.",
    .stages = kWorkgroupStages,
    .triggers = {spv::StorageClassWorkgroup, spv::OpUntypedVariableKHR},
    .run = run,
};

}  // namespace shadermend::patches
