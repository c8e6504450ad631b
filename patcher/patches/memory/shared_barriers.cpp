// A shader that was tried only on one wide subgroup can pass values through shared memory with no
// barrier. Only where the whole workgroup is sure to arrive can it wait without a hang, so the
// barrier for an access in divergent flow goes before the flow diverges.
#include <algorithm>

#include "pass/pass.hpp"
#include "patches/memory/access_graph.hpp"
#include "patches/memory/waiting_loops.hpp"

namespace shadermend::patches {

extern const Patch coherent;

namespace {

using Index = AccessGraph::Index;
using Node = AccessGraph::Node;

enum class Barrier : std::uint8_t { None, Subgroup, Workgroup };

bool grow(Accesses& set, Accesses more) {
  const Accesses before = set;
  set = set | more;
  return set != before;
}

// For each node, its accesses and those that can follow before a barrier is possible again.
ByNode<Accesses> accesses_ahead(const AccessGraph& graph, const ByNode<bool>& may_wait) {
  auto ahead = graph.by_node<Accesses>();
  graph.until_stable(true, [&](Index index, auto push) {
    const Node& node = graph.nodes()[index];
    grow(ahead[index], node.accesses);
    if (may_wait[index]) return;
    graph.for_each_predecessor(node, [&](Index from) {
      if (grow(ahead[from], ahead[index].without(node.ordered_in_workgroup))) push(from);
    });
  });
  return ahead;
}

// The barrier that each node needs before it. `may_wait` says where a workgroup barrier can go.
ByNode<Barrier> place_barriers(const AccessGraph& graph, const ByNode<bool>& may_wait) {
  const ByNode<Accesses> ahead = accesses_ahead(graph, may_wait);
  // What no barrier of each scope has followed yet, as a node is reached.
  auto in_workgroup = graph.by_node<Accesses>();
  auto in_subgroup = graph.by_node<Accesses>();
  auto barriers = graph.by_node<Barrier>();
  graph.until_stable(false, [&](Index index, auto push) {
    const Node& node = graph.nodes()[index];
    Barrier& barrier = barriers[index];
    const Accesses due = ahead[index].without(node.ordered_in_workgroup);
    if (may_wait[index]) {
      if (in_workgroup[index].conflict_with(due)) barrier = Barrier::Workgroup;
    } else if (in_subgroup[index].feed(node.accesses)) {
      barrier = Barrier::Subgroup;
    }
    const Accesses wide = barrier == Barrier::Workgroup ? Accesses() : in_workgroup[index];
    const Accesses narrow = barrier != Barrier::None ? Accesses() : in_subgroup[index];
    graph.for_each_successor(node, [&](Index to) {
      if (grow(in_workgroup[to], wide.without(node.ordered_in_workgroup) | node.accesses)) push(to);
      if (grow(in_subgroup[to], narrow.without(node.ordered_in_subgroup) | node.accesses)) push(to);
    });
  });
  return barriers;
}

// Most shaders have all their barriers, and so need no analysis of their flow.
bool has_unordered_accesses(const AccessGraph& graph) {
  bool found = false;
  auto before = graph.by_node<Accesses>();
  graph.until_stable(false, [&](Index index, auto push) {
    const Node& node = graph.nodes()[index];
    found = found || before[index].conflict_with(node.accesses);
    if (found) return;
    const Accesses after = before[index].without(node.ordered_in_workgroup) | node.accesses;
    graph.for_each_successor(node, [&](Index to) {
      if (grow(before[to], after)) push(to);
    });
  });
  return found;
}

struct BarrierPlan {
  ByNode<Barrier> barriers;
  ByNode<bool> holds_up;  // A wait there could keep a loop from ending.
};

BarrierPlan plan_barriers(const ControlFlow& flow, const AccessGraph& graph, bool fences_count) {
  std::optional<Uniformity> uniformity;
  if (can_diverge(flow.module().summary())) uniformity.emplace(flow, UniformScope::Workgroup);
  const ByNode<bool> holds_up =
      uniformity ? holds_up_a_loop(flow, *uniformity, graph, fences_count) : graph.by_node<bool>();
  auto may_wait = graph.by_node<bool>();
  for (std::size_t index = 0; index < may_wait.size(); ++index) {
    const BlockIndex block = graph.nodes()[index].block;
    may_wait[index] =
        block != 0 && !holds_up[index] && (!uniformity || uniformity->is_uniform_at_end(block));
  }
  return {place_barriers(graph, may_wait), holds_up};
}

// Under the Vulkan memory model, a barrier orders only the accesses that are marked so.
void make_non_private(const Node& node) {
  const Instruction access = node.instruction;
  if ((node.accesses.all() & Accesses::kShared) == 0) return;
  if (access.op() != spv::OpLoad && access.op() != spv::OpStore) return;
  const std::size_t mask_at = access.op() == spv::OpLoad ? 4 : 3;
  if (access.size() == mask_at) access.add_word(0);
  access.set_word(mask_at, access.word(mask_at) | spv::MemoryAccessNonPrivatePointerMask);
}

void run(Pass& pass) {
  Module& module = pass.module();
  const bool with_buffers = pass.options().boolean("buffers");
  if (!with_buffers && !module.summary().has(spv::StorageClassWorkgroup)) return;
  const ControlFlow flow(module);
  // Lavapipe makes the whole workgroup wait at a subgroup's control barrier, and loses work if some
  // subgroups meet it more often than others.
  const bool subgroups_wait = pass.options().text("divergent") == "wait";
  AccessGraph graph(flow, with_buffers ? WatchedMemory::SharedAndBuffers : WatchedMemory::Shared,
                    !subgroups_wait);
  if (!has_unordered_accesses(graph)) return;
  if (graph.follow_indices_through_variables() && !has_unordered_accesses(graph)) return;
  const std::span<const Node> nodes = graph.nodes();
  const auto [barriers, holds_up] = plan_barriers(flow, graph, !subgroups_wait);

  const bool vulkan_model = module.has_capability(spv::CapabilityVulkanMemoryModel);
  Word semantics =
      Word{spv::MemorySemanticsAcquireReleaseMask} | spv::MemorySemanticsWorkgroupMemoryMask;
  if (with_buffers) semantics |= spv::MemorySemanticsUniformMemoryMask;
  if (vulkan_model) {
    semantics |= Word{spv::MemorySemanticsMakeAvailableMask} | spv::MemorySemanticsMakeVisibleMask;
  }
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    if (barriers[index] == Barrier::None) continue;
    const bool is_wide = barriers[index] == Barrier::Workgroup;
    if (!is_wide) {
      pass.remark(holds_up[index]
                      ? "a loop may wait for another invocation, so it orders only subgroups"
                      : "in divergent flow it orders only subgroups");
    }
    const Id workgroup = module.uint(spv::ScopeWorkgroup).id();
    const Id order = module.uint(semantics).id();
    Builder b = Builder::before(nodes[index].instruction);
    if (is_wide || (subgroups_wait && !holds_up[index])) {
      const Id waiting = is_wide ? workgroup : module.uint(spv::ScopeSubgroup).id();
      b.statement(spv::OpControlBarrier, {waiting, workgroup, order});
    } else {
      b.statement(spv::OpMemoryBarrier, {workgroup, order});
    }
    pass.count();
  }
  if (pass.report.sites == 0) return;
  if (vulkan_model) std::ranges::for_each(nodes, make_non_private);
  if (with_buffers) pass.also_apply(coherent);
}

constexpr std::array<Enumerant, 1> kSharedMemory{spv::StorageClassWorkgroup};

}  // namespace

extern constexpr Patch shared_barriers{
    .name = "shared-barriers",
    .group = Group::Memory,
    .summary = "Adds the barriers that order shared memory between a workgroup's invocations.",
    .mends =
        "Tiles flicker, or lighting and reductions are wrong, because one invocation reads what "
        "another stored with no barrier between them. Such shaders work where one subgroup holds "
        "the whole workgroup.",
    .cost =
        "The workgroup waits wherever a variable is read after a write, or written after any "
        "access, unless each invocation indexes it by its own LocalInvocationIndex.",
    .declines =
        "It adds a workgroup barrier only where all invocations are sure to arrive. That rules "
        "out divergent flow, and any place between a loop whose end may depend on some memory and "
        "a later write to that memory. There it adds a barrier that cannot hang but orders only a "
        "subgroup.",
    .options = {{.name = "buffers",
                 .type = OptionType::Boolean,
                 .summary = "Does the same for storage buffers, and brings in coherent.",
                 .fallback = "false"},
                {.name = "divergent",
                 .type = OptionType::Keyword,
                 .summary =
                     "The barrier for a subgroup. A fence orders its accesses, which is enough "
                     "where its lanes run in step. With wait it is a control barrier, for GPUs "
                     "whose lanes can drift apart; lavapipe runs that wrongly.",
                 .fallback = "fence",
                 .keywords = "fence|wait"}},
    .stages = kWorkgroupStages,
    .triggers = {spv::StorageClassWorkgroup, spv::StorageClassStorageBuffer,
                 spv::DecorationBufferBlock, spv::CapabilityPhysicalStorageBufferAddresses},
    .check =
        [](const PatchConfig& options) {
          if (!options.boolean("buffers")) options.keep(nullptr, kSharedMemory);
        },
    .run = run,
};

}  // namespace shadermend::patches
