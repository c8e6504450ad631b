// After OpKill, a pixel's neighbours have nothing to take derivatives against. Direct3D's discard
// keeps the invocation running as a helper. To be of use it must also rejoin the others, so it
// branches to where the construct around the discard ends. From there on it runs code that the
// shader's author kept from it, so it skips what could fault and leaves loops that could hang. Once
// no derivative is left to serve, it stops.
#include <algorithm>
#include <map>
#include <optional>

#include "pass/pass.hpp"
#include "patches/control/discard_paths.hpp"
#include "patches/control/discard_state.hpp"
#include "patches/control/helper_paths.hpp"
#include "patches/control/skip_hazards.hpp"
#include "patches/control/uniform_discards.hpp"
#include "spirv/edit/loops.hpp"
#include "spirv/edit/new_edges.hpp"

namespace shadermend::patches {
namespace {

bool is_discard(Instruction terminator) {
  return terminator.op() == spv::OpKill || terminator.op() == spv::OpTerminateInvocation;
}

// The blocks inside a loop that only a discard can end.
BlockSet in_endless_loops(const ControlFlow& flow) {
  BlockSet ends(flow.end());
  for (const BlockIndex index : flow.order()) {
    const spv::Op op = flow[index].terminator.op();
    if (op == spv::OpReturn || op == spv::OpReturnValue) add_constructs(flow, index, ends);
  }
  BlockSet inside(flow.end());
  for (const BlockIndex index : flow.order()) {
    inside[index] = inside[flow[index].construct];
    if (!flow[index].is_loop() || ends[index] || inside[index]) continue;
    const BlockIndex merge = flow.merge_of(index);
    inside[index] = std::ranges::none_of(
        flow.predecessors(merge), [&](BlockIndex from) { return flow.is_live(from, merge); });
  }
  return inside;
}

// Replaces the terminators of these blocks. Returns the blocks that they now branch to.
std::vector<BlockIndex> rejoin(const ControlFlow& flow, std::vector<BlockIndex> blocks) {
  std::map<BlockIndex, std::vector<Id>> new_parents;
  bool repairs = false;
  for (std::size_t done = 0; done < blocks.size(); ++done) {
    const Block& block = flow[blocks[done]];
    if (block.construct == 0) {
      return_from(block);
      continue;
    }
    const bool continues =
        flow[block.construct].is_loop() && flow[flow.continue_of(block.construct)].reachable;
    const BlockIndex target =
        continues ? flow.continue_of(block.construct) : flow.merge_of(block.construct);
    block.terminator.rewrite(spv::OpBranch, {flow[target].label.id()});
    repairs = repairs || needs_repair(flow, blocks[done], target);
    std::vector<Id>& parents = new_parents[target];
    parents.push_back(block.label.id());
    // Where no other path leads to the merge block, the others are further out.
    if (parents.size() == 1 && !flow[target].reachable &&
        flow[target].terminator.op() == spv::OpUnreachable) {
      blocks.push_back(target);
    }
  }
  std::vector<BlockIndex> targets;
  targets.reserve(new_parents.size());
  for (const auto& [target, parents] : new_parents) {
    add_phi_parents(flow, target, parents);
    targets.push_back(target);
  }
  if (repairs) repair_flow(flow);
  return targets;
}

// Code that was dead for a discarded fragment must not trap it. Returns whether that added blocks.
bool end_all_paths(const ControlFlow& flow, const HelperPaths& paths, DiscardState& state) {
  std::vector<BlockIndex> loops;
  for (const BlockIndex index : paths.blocks) {
    if (flow[index].terminator.op() == spv::OpUnreachable) return_from(flow[index]);
    if (flow[index].is_loop()) loops.push_back(index);
  }
  const auto step = [&](Builder& b) { return state.count_iteration(b); };
  return limit_loops(flow, loops, kMaxIterations, step) != 0;
}

void guard_helpers(Pass& pass, const std::vector<Id>& resumed, DiscardState& state) {
  std::optional<ControlFlow> flow(std::in_place, pass.module());
  HelperPaths paths(*flow, resumed);
  if (end_all_paths(*flow, paths, state)) paths = HelperPaths(flow.emplace(pass.module()), resumed);
  skip_hazards(pass, *flow, paths, state);
}

// The builtin need not change when an invocation is demoted.
void update_helper_reads(Module& module) {
  if (!module.summary().has(spv::BuiltInHelperInvocation)) return;
  for (const Instruction load : module.find({spv::OpLoad})) {
    if (module.decoration_value(load.word(3), spv::DecorationBuiltIn) ==
        Word{spv::BuiltInHelperInvocation}) {
      load.rewrite(spv::OpIsHelperInvocationEXT, {load.word(1), load.id()});
    }
  }
}

void run(Pass& pass) {
  Module& module = pass.module();
  if (!module.has_capability(spv::CapabilityDemoteToHelperInvocation)) {
    pass.require(Feature::DemoteToHelper);
  }
  const ControlFlow flow(module, Placed::LabelsAndCalls);
  const BlockSet endless = in_endless_loops(flow);
  QuadUniformDiscards uniform(flow);
  std::vector<BlockIndex> leaving;
  std::vector<Instruction> demotions;
  for (const BlockIndex index : flow.order()) {
    const Instruction terminator = flow[index].terminator;
    if (!is_discard(terminator)) continue;
    if (endless[index]) {
      pass.leave("a discard is a loop's only exit, so it must stay");
      continue;
    }
    if (uniform.may_guard_descriptor(index)) {
      pass.remark("kept a discard that takes whole quads, and so spoils no derivative");
      continue;
    }
    demotions.push_back(module.insert_before(terminator, spv::OpDemoteToHelperInvocation, {}));
    leaving.push_back(index);
    pass.count();
  }
  if (leaving.empty()) return;

  std::vector<Id> resumed;  // Labels: the blocks' numbers change as branches are added.
  for (const BlockIndex index : calling_blocks(flow, leaving)) {
    resumed.push_back(flow[index].label.id());
    // Optimisers write this after a call that never returned.
    if (flow[index].terminator.op() == spv::OpUnreachable) leaving.push_back(index);
  }
  for (const BlockIndex target : rejoin(flow, std::move(leaving))) {
    resumed.push_back(flow[target].label.id());
  }
  DiscardState state(module, std::move(demotions));
  guard_helpers(pass, resumed, state);
  update_helper_reads(module);
  module.add_capability(spv::CapabilityDemoteToHelperInvocation);
  // SPIR-V 1.6 took in the demotion, but not the query.
  const bool queries = module.summary().has(spv::OpIsHelperInvocationEXT);
  module.add_extension("SPV_EXT_demote_to_helper_invocation", queries ? ~Word{0} : kVersion1_6);
}

}  // namespace

extern constexpr Patch discard_to_demote{
    .name = "discard-to-demote",
    .group = Group::Control,
    .neutral = true,
    .summary = "Keeps a discarded fragment running as a helper, so that derivatives stay right.",
    .mends =
        "Foliage, fences and decals have sparkling or dark outlines, because the shader samples a "
        "texture or takes a derivative after a neighbouring pixel has discarded.",
    .cost =
        "A discarded fragment runs on without its writes, at least until the shader's last "
        "derivative. It branches around what the discard may have guarded: indices, texels and "
        "divisors that are out of range, buffer addresses, indexed descriptors, atomics, ray "
        "queries and subgroup operations. A sample through an indexed descriptor gets explicit "
        "gradients. A quad with no fragment left stops before it uses another descriptor. A "
        "discarded fragment that is alone in a branch may skip the first use of a descriptor, "
        "which could be invalid, so a derivative of that value stays undefined. The loops on its "
        "way gain a counter, and a discarded fragment leaves one after 4096 iterations, and all "
        "of them after 16384.",
    .declines =
        "It declines without shaderDemoteToHelperInvocation, if a derivative needs a value that a "
        "discarded fragment cannot safely get, or if later code uses a value that "
        "the discarded path lacks and no local variable can hold. It keeps a discard that is a "
        "loop's only exit, or that takes whole quads and may guard a descriptor.",
    .stages = {Stage::Fragment},
    .triggers = {spv::OpKill, spv::OpTerminateInvocation},
    .wants = {Feature::DemoteToHelper},
    .run = run,
};

}  // namespace shadermend::patches
