// Say that some invocations wait at a new barrier, and the others never arrive. Those are in loops
// that would have ended without it, so one of the loops reads memory that is written beyond the new
// barrier, and its end depends on what it reads. Neither the loop nor the write lies across one of
// the shader's own barriers, since the original would then hang too. The write may free the loop by
// way of another workgroup, so all memory but the shared counts as one.
#include "patches/memory/waiting_loops.hpp"

#include "spirv/binary/id_graph.hpp"

namespace shadermend::patches {
namespace {

// Optimisers wrap a function that returns early in a loop that does not.
bool can_repeat(const ControlFlow& flow, BlockIndex loop) {
  return std::ranges::any_of(flow.predecessors(loop), [&](BlockIndex from) {
    return flow.is_live(from, loop) && flow.dominates(loop, from);
  });
}

// By block, whether it is inside a divergent loop of its own function. Empty if none is.
ByNode<bool> blocks_in_divergent_loops(const ControlFlow& flow, const Uniformity& uniformity) {
  ByNode<bool> inside;
  for (const BlockIndex index : flow.order()) {
    if ((inside.empty() || !inside[flow[index].construct]) &&
        !(flow[index].is_loop() && !uniformity.is_uniform_at_start(index) &&
          can_repeat(flow, index))) {
      continue;
    }
    inside.resize(flow.end());
    inside[index] = true;
  }
  return inside;
}

class AwaitedMemory {
 public:
  using Bits = Accesses::Bits;
  using Index = AccessGraph::Index;

  AwaitedMemory(const ControlFlow& flow, const Uniformity& uniformity, const AccessGraph& graph)
      : flow_(flow), uniformity_(uniformity), graph_(graph), written_(graph.by_node<Bits>()) {
    graph.until_stable(true, [&](Index index, auto push) {
      const AccessGraph::Node& node = graph.nodes()[index];
      written_[index] |= node.accesses.writes | node.accesses.atomics;
      if (is_met_by_all(node)) return;
      graph.for_each_predecessor(node, [&](Index from) {
        if (add(written_[from], written_[index])) push(from);
      });
    });
  }

  // For each node, what is read before it in the `looping` blocks, and written from it on.
  ByNode<Bits> across_nodes(const ByNode<bool>& looping) const {
    const IdMap called = functions_called_in(looping);
    auto read = graph_.by_node<Bits>();
    graph_.until_stable(false, [&](Index index, auto push) {
      const AccessGraph::Node& node = graph_.nodes()[index];
      if (is_met_by_all(node)) return;
      Bits after = read[index];
      const Bits own = node.accesses.reads | node.accesses.atomics;
      if (own != 0 && (looping[node.block] || called.get(flow_[node.block].function.id()) != 0)) {
        after |= own;
      }
      graph_.for_each_successor(node, [&](Index to) {
        if (add(read[to], after)) push(to);
      });
    });
    for (std::size_t index = 0; index < read.size(); ++index) read[index] &= written_[index];
    return read;
  }

 private:
  static bool add(Bits& set, Bits more) {
    const bool grows = (more & ~set) != 0;
    set |= more;
    return grows;
  }

  bool is_met_by_all(const AccessGraph::Node& node) const {
    return node.ordered_in_workgroup != 0 && uniformity_.is_uniform_at_end(node.block);
  }

  IdMap functions_called_in(const ByNode<bool>& blocks) const {
    IdGraph callees(flow_.module().id_space());
    std::vector<Id> first;
    for (const AccessGraph::Node& node : graph_.nodes()) {
      if (!node.instruction || node.instruction.op() != spv::OpFunctionCall) continue;
      callees.link(flow_[node.block].function.id(), node.instruction.word(3));
      if (blocks[node.block]) first.push_back(node.instruction.word(3));
    }
    IdMap called(flow_.module().id_space());
    for (const Id function : callees.reached_from(first)) called[function] = 1;
    return called;
  }

  const ControlFlow& flow_;
  const Uniformity& uniformity_;
  const AccessGraph& graph_;
  ByNode<Bits> written_;  // From each node on, up to the shader's own barriers.
};

}  // namespace

ByNode<bool> holds_up_a_loop(const ControlFlow& flow, const Uniformity& uniformity,
                             const AccessGraph& graph, bool fences_count) {
  auto holds_up = graph.by_node<bool>();
  // A loop that the whole workgroup leaves together waits for none of its members.
  const ByNode<bool> divergent = blocks_in_divergent_loops(flow, uniformity);
  if (divergent.empty()) return holds_up;

  AccessGraph whole(flow, WatchedMemory::All, fences_count);
  const AwaitedMemory awaited(flow, uniformity, whole);
  Accesses::Bits contested = 0;
  for (const Accesses::Bits bits : awaited.across_nodes(divergent)) contested |= bits;
  if (contested == 0) return holds_up;

  const auto may_change = [&](Value pointer) { return (whole.bits_of(pointer) & contested) != 0; };
  const Uniformity progress(flow, UniformSources(flow.module(), may_change));
  const ByNode<bool> waiting = blocks_in_divergent_loops(flow, progress);
  if (waiting.empty()) return holds_up;

  // `whole` has the instructions of `graph` in the same order, with more among them.
  const ByNode<Accesses::Bits> across = awaited.across_nodes(waiting);
  std::size_t at = 0;
  for (std::size_t index = 0; index < across.size() && at < holds_up.size(); ++index) {
    const Instruction instruction = whole.nodes()[index].instruction;
    if (instruction == graph.nodes()[at].instruction) holds_up[at++] = across[index] != 0;
  }
  return holds_up;
}

}  // namespace shadermend::patches
