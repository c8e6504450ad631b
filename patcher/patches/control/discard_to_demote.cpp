// After OpKill, a pixel's neighbours have nothing to take derivatives against. Direct3D's discard
// keeps the invocation running as a helper. To be of use it must also rejoin the others, so it
// branches to where the construct around the discard ends.
#include <algorithm>
#include <map>
#include <set>

#include "pass/pass.hpp"
#include "spirv/analysis/entry_points.hpp"
#include "spirv/binary/id_graph.hpp"
#include "spirv/edit/loops.hpp"
#include "spirv/edit/new_edges.hpp"

namespace shadermend::patches {
namespace {

// A loop may count on a discard, in it or before it, to end. So a helper leaves it after this many
// iterations.
constexpr Word kMaxHelperIterations = 4096;

using BlockSet = std::vector<bool>;

bool is_discard(Instruction terminator) {
  return terminator.op() == spv::OpKill || terminator.op() == spv::OpTerminateInvocation;
}

// Adds the header of each construct around a block.
void add_constructs(const ControlFlow& flow, BlockIndex index, BlockSet& headers) {
  for (BlockIndex at = flow[index].construct; at != 0 && !headers[at]; at = flow[at].construct) {
    headers[at] = true;
  }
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

std::vector<BlockIndex> blocks_among(const ControlFlow& flow, const std::vector<Id>& ids) {
  std::vector<BlockIndex> blocks;
  for (const Id id : ids) {
    if (const BlockIndex index = flow.block_of(id)) blocks.push_back(index);
  }
  return blocks;
}

// The blocks that call a function which can now return from a discard in `demoted`.
std::vector<BlockIndex> calling_blocks(const ControlFlow& flow,
                                       const std::vector<BlockIndex>& demoted) {
  Module& module = flow.module();
  const std::vector<Instruction> calls = module.find({spv::OpFunctionCall});
  if (calls.empty()) return {};
  IdGraph callers(module.id_space());
  for (const Instruction call : calls) {
    const Block& block = flow[flow.block_of(call.id())];
    if (!block.reachable) continue;
    callers.link(call.word(3), block.label.id());
    callers.link(block.label.id(), block.function.id());
  }
  std::vector<Id> functions;
  functions.reserve(demoted.size());
  for (const BlockIndex index : demoted) functions.push_back(flow[index].function.id());
  return blocks_among(flow, callers.reached_from(functions));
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

// The functions that other stages run too, where nothing may ask about helpers.
std::set<Id> shared_with_other_stages(Module& module) {
  std::set<Id> shared;
  if (module.summary().entry_points == 1) return shared;
  const Usage usage(module);
  for (const EntryPoint& entry : entry_points(module)) {
    if (entry.stage() == Stage::Fragment) continue;
    for (const Id function : usage.functions(entry.function_id())) shared.insert(function);
  }
  return shared;
}

// The blocks that can run from `starts` on, in the functions that those call too.
std::vector<BlockIndex> blocks_from(const ControlFlow& flow,
                                    const std::vector<BlockIndex>& starts) {
  Module& module = flow.module();
  IdGraph graph(module.id_space());
  for (BlockIndex index = 1; index < flow.end(); ++index) {
    const Block& block = flow[index];
    if (block.function != flow[index - 1].function)
      graph.link(block.function.id(), block.label.id());
    for (const BlockIndex to : flow.successors(index)) {
      graph.link(block.label.id(), flow[to].label.id());
    }
  }
  for (const Instruction call : module.find({spv::OpFunctionCall})) {
    if (const BlockIndex index = flow.block_of(call.id())) {
      graph.link(flow[index].label.id(), call.word(3));
    }
  }
  std::vector<Id> labels;
  labels.reserve(starts.size());
  for (const BlockIndex index : starts) labels.push_back(flow[index].label.id());
  return blocks_among(flow, graph.reached_from(labels));
}

// Code that was dead for a discarded fragment must not trap it. Returns the labels of the loops
// that it can now enter.
std::vector<Id> clear_the_way(const ControlFlow& flow, const std::vector<BlockIndex>& resumed) {
  const ModuleSummary& summary = flow.module().summary();
  std::vector<Id> loops;
  if (!summary.has(spv::OpLoopMerge) && !summary.has(spv::OpUnreachable)) return loops;
  const std::set<Id> shared = shared_with_other_stages(flow.module());
  for (const BlockIndex index : blocks_from(flow, resumed)) {
    const Block& block = flow[index];
    if (block.terminator.op() == spv::OpUnreachable) return_from(block);
    if (block.is_loop() && !shared.contains(block.function.id())) loops.push_back(block.label.id());
  }
  return loops;
}

void limit_helpers(Module& module, const std::vector<Id>& labels) {
  const ControlFlow flow(module);
  std::vector<BlockIndex> loops = blocks_among(flow, labels);
  std::ranges::sort(loops);
  limit_loops(flow, loops, kMaxHelperIterations, [&](Builder& b) {
    const Value is_helper = b.op(spv::OpIsHelperInvocationEXT, module.bool_type(), Words());
    return b.select(is_helper, module.uint(1), 0);
  });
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
  const ControlFlow flow(module);
  const BlockSet endless = in_endless_loops(flow);
  std::vector<BlockIndex> leaving;
  for (const BlockIndex index : flow.order()) {
    const Instruction terminator = flow[index].terminator;
    if (!is_discard(terminator)) continue;
    if (endless[index]) {
      pass.remark("kept a discard that is a loop's only exit");
      continue;
    }
    module.insert_before(terminator, spv::OpDemoteToHelperInvocation, {});
    leaving.push_back(index);
    pass.count();
  }
  if (leaving.empty()) return;

  std::vector<BlockIndex> resumed = calling_blocks(flow, leaving);
  for (const BlockIndex index : resumed) {
    // Optimisers write this after a call that never returned.
    if (flow[index].terminator.op() == spv::OpUnreachable) leaving.push_back(index);
  }
  for (const BlockIndex target : rejoin(flow, std::move(leaving))) resumed.push_back(target);
  const std::vector<Id> loops = clear_the_way(flow, resumed);
  if (!loops.empty()) limit_helpers(module, loops);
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
        "Sparkling or dark outlines around foliage, fences and decals, because the shader samples "
        "a texture or takes a derivative after a neighbouring pixel has discarded.",
    .cost =
        "A discarded fragment runs the rest of the shader, without its writes. A loop around or "
        "after a discard gains a counter, and helpers leave it after 4096 iterations.",
    .declines =
        "It declines without shaderDemoteToHelperInvocation, or if later code uses a value that "
        "the discarded path lacks and no local variable can hold. It keeps a discard that is a "
        "loop's only exit.",
    .stages = {Stage::Fragment},
    .triggers = {spv::OpKill, spv::OpTerminateInvocation},
    .wants = {Feature::DemoteToHelper},
    .run = run,
};

}  // namespace shadermend::patches
