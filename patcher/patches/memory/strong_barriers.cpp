// GLSL's barrier() and HLSL's GroupMemoryBarrier order only shared memory, yet shaders pass data
// through buffers and images across them. No barrier is added: one in divergent flow would hang.
#include <algorithm>

#include "pass/pass.hpp"

namespace shadermend::patches {
namespace {

constexpr Word kOrders = Word{spv::MemorySemanticsAcquireMask} | spv::MemorySemanticsReleaseMask |
                         spv::MemorySemanticsSequentiallyConsistentMask;
constexpr Word kStrong =
    Word{spv::MemorySemanticsAcquireReleaseMask} | spv::MemorySemanticsUniformMemoryMask |
    spv::MemorySemanticsWorkgroupMemoryMask | spv::MemorySemanticsImageMemoryMask;
constexpr Word kFlushes =
    Word{spv::MemorySemanticsMakeAvailableMask} | spv::MemorySemanticsMakeVisibleMask;

std::size_t memory_scope_at(Instruction barrier) {
  return barrier.op() == spv::OpControlBarrier ? 1 : 0;
}

// A device with vulkanMemoryModel enabled may forbid this scope, even to modules of the older
// model. One that has it already shows that it is allowed.
bool has_device_scope(Module& module) {
  return std::ranges::any_of(
      module.find({spv::OpControlBarrier, spv::OpMemoryBarrier}), [](Instruction barrier) {
        return barrier.arg(memory_scope_at(barrier)).constant() == Word{spv::ScopeDevice};
      });
}

void run(Pass& pass) {
  Module& module = pass.module();
  const bool vulkan_model = module.has_capability(spv::CapabilityVulkanMemoryModel);
  // Only that model has Workgroup memory scope in tessellation control.
  const bool has_workgroup_scope = vulkan_model || !module.summary().stages.has(Stage::TessControl);
  const spv::Scope widest = vulkan_model ? spv::ScopeQueueFamily : spv::ScopeDevice;

  const bool has_widest = vulkan_model || has_device_scope(module);
  pass.edit([&](Builder&, Instruction barrier) {
    const std::size_t scope_at = memory_scope_at(barrier);
    const auto scope = barrier.arg(scope_at).constant();
    const auto semantics = barrier.arg(scope_at + 1).constant();
    if (!scope || !semantics) {
      pass.leave("a barrier's scope or semantics is a specialization constant");
      return false;
    }

    // The memory scope must reach all the invocations that wait.
    const bool for_workgroup =
        scope_at == 1 && barrier.arg(0).constant() == Word{spv::ScopeWorkgroup};
    const bool is_narrow =
        *scope == spv::ScopeInvocation || (for_workgroup && *scope == spv::ScopeSubgroup);
    const Word strong =
        (static_cast<Word>(*semantics) & ~kOrders) | kStrong | (vulkan_model ? kFlushes : 0);
    if (!is_narrow && strong == *semantics) return false;

    // The old constants may have other uses.
    if (is_narrow) {
      const spv::Scope wide = for_workgroup && has_workgroup_scope ? spv::ScopeWorkgroup : widest;
      if (wide == widest && !has_widest) {
        pass.leave("a barrier would need Device scope, which the device may forbid");
        return false;
      }
      barrier.set_arg(scope_at, module.uint(wide));
    }
    barrier.set_arg(scope_at + 1, module.uint(strong));
    return true;
  });
}

}  // namespace

extern constexpr Patch strong_barriers{
    .name = "strong-barriers",
    .group = Group::Memory,
    .neutral = true,
    .summary = "Makes every existing barrier order buffer, image and shared memory.",
    .mends =
        "Tiles flicker or values are stale, because invocations exchange data through one kind of "
        "memory, and the barrier between them orders only another kind. Try it together with "
        "coherent.",
    .cost = "Each barrier waits for more of the outstanding memory accesses.",
    .declines =
        "It never adds a barrier. It leaves a barrier that would need Device scope, such as "
        "barrier() in a tessellation-control shader, unless the module already uses that scope, "
        "because a device may forbid it. It also leaves a barrier whose scope or semantics is a "
        "specialization constant. It declines if it can strengthen no other barrier.",
    .triggers = {spv::OpControlBarrier, spv::OpMemoryBarrier},
    .run = run,
};

}  // namespace shadermend::patches
