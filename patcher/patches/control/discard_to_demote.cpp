// After OpKill, a pixel's neighbours have nothing to take derivatives against. Direct3D's discard
// keeps the invocation running as a helper. To be of use it must also rejoin the others, so it
// branches to where the construct around the discard ends. From there on it runs code that the
// shader's author kept from it, so it skips what could fault and leaves loops that could hang.
#include <algorithm>
#include <map>

#include "pass/pass.hpp"
#include "patches/control/demotion_hazards.hpp"
#include "patches/control/uniform_discards.hpp"
#include "spirv/analysis/derivative_inputs.hpp"
#include "spirv/analysis/entry_points.hpp"
#include "spirv/binary/id_graph.hpp"
#include "spirv/edit/loops.hpp"
#include "spirv/edit/new_edges.hpp"
#include "spirv/edit/predication.hpp"
#include "spirv/edit/sampling.hpp"

namespace shadermend::patches {
namespace {

// A loop may count on a discard, in it or before it, to end. So a discarded fragment leaves it
// after this many iterations. Nested loops would multiply those, so there is also a total.
constexpr Word kMaxIterations = 4096;
constexpr Word kMaxTotalIterations = 4 * kMaxIterations;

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

// The blocks that call the function of one of `blocks`, directly or not.
std::vector<BlockIndex> calling_blocks(const ControlFlow& flow,
                                       const std::vector<BlockIndex>& blocks) {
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
  functions.reserve(blocks.size());
  for (const BlockIndex index : blocks) functions.push_back(flow[index].function.id());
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

// Private variables that tell what became of this invocation, each declared when first needed.
// OpIsHelperInvocationEXT would not do: the helpers at a triangle's edge must run as they did.
class DiscardState {
 public:
  DiscardState(Module& module, std::vector<Instruction> demotions)
      : module_(module), demotions_(std::move(demotions)) {}

  Value has_discarded(Builder& b) {
    if (!discarded_) {
      discarded_ = declare(module_.boolean(false));
      for (const Instruction demotion : demotions_) {
        Builder::before(demotion).store(discarded_, module_.boolean(true));
      }
    }
    return b.load(discarded_);
  }

  // Counts an iteration towards the total. Returns what it adds to its own loop's count.
  Value count_iteration(Builder& b) {
    if (!iterations_) iterations_ = declare(module_.uint(0));
    const Value step = b.select(has_discarded(b), module_.uint(1), 0);
    const Value total = b.add(b.load(iterations_), step);
    b.store(iterations_, total);
    return b.select(b.compare(spv::OpUGreaterThan, total, kMaxTotalIterations), kMaxIterations,
                    step);
  }

  void end_loops(Builder& b) {
    if (!iterations_) return;
    b.store(iterations_, b.select(has_discarded(b), kMaxTotalIterations, module_.uint(0)));
  }

 private:
  Value declare(Value initial) {
    const Value variable = module_.add_variable(spv::StorageClassPrivate, initial.type(), initial);
    // Another stage can share a function with the fragment shader.
    for (const EntryPoint& entry : entry_points(module_)) entry.add_to_interface(variable);
    return variable;
  }

  Module& module_;
  std::vector<Instruction> demotions_;
  Value discarded_;
  Value iterations_;
};

// The blocks that can run after a discard, in the module's order.
std::vector<BlockIndex> blocks_after(const ControlFlow& flow, const std::vector<Id>& resumed) {
  std::vector<BlockIndex> blocks = blocks_from(flow, blocks_among(flow, resumed));
  std::ranges::sort(blocks);
  return blocks;
}

// Code that was dead for a discarded fragment must not trap it.
void end_all_paths(Module& module, const std::vector<Id>& resumed, DiscardState& state) {
  if (!module.summary().has(spv::OpLoopMerge) && !module.summary().has(spv::OpUnreachable)) return;
  const ControlFlow flow(module);
  std::vector<BlockIndex> loops;
  for (const BlockIndex index : blocks_after(flow, resumed)) {
    if (flow[index].terminator.op() == spv::OpUnreachable) return_from(flow[index]);
    if (flow[index].is_loop()) loops.push_back(index);
  }
  limit_loops(flow, loops, kMaxIterations, [&](Builder& b) { return state.count_iteration(b); });
}

BlockSet in_loops(const ControlFlow& flow) {
  BlockSet inside(flow.end());
  for (const BlockIndex index : flow.order()) {
    const BlockIndex header = flow[index].construct;
    inside[index] = inside[header] || flow[header].is_loop();
  }
  return inside;
}

// Whether a derivative that comes after one of these values is computed from it.
bool feeds_derivative(const ControlFlow& flow, const std::vector<Id>& values) {
  if (values.empty()) return false;
  std::vector<BlockIndex> starts = blocks_among(flow, values);
  for (const BlockIndex caller : calling_blocks(flow, starts)) starts.push_back(caller);
  return reaches_derivative(flow, blocks_from(flow, starts), values);
}

void skip_hazards(Pass& pass, const std::vector<Id>& resumed, DiscardState& state) {
  const ControlFlow flow(pass.module());
  const std::vector<BlockIndex> blocks = blocks_after(flow, resumed);
  BlockSet after_discard(flow.end());
  for (const BlockIndex index : blocks) after_discard[index] = true;
  DemotionHazards hazards(flow, after_discard, pass.allows_array_length());

  std::vector<BlockInstruction> sites;
  std::vector<Hazard> kinds;
  std::vector<Id> lost;
  for (const BlockIndex index : blocks) {
    for (Instruction at = flow[index].label.next(); at != flow[index].terminator; at = at.next()) {
      const Hazard hazard = hazards.of(at);
      if (hazard == Hazard::None) continue;
      sites.push_back({index, at});
      kinds.push_back(hazard);
      if (hazard == Hazard::Always && at.id() != 0) lost.push_back(at.id());
    }
  }
  if (sites.empty()) return;
  // Zero would spoil that derivative, even on a driver that gets it right after a discard.
  if (feeds_derivative(flow, lost)) {
    Pass::decline(
        "a derivative after a discard needs a value that the discarded fragment cannot safely "
        "get, such as one read through a buffer address or an indexed descriptor");
  }

  const BlockSet looping = in_loops(flow);
  auto kind = kinds.begin();
  predicate(flow, sites, [&](Builder& b, const BlockInstruction& site) {
    const Value is_alive = b.invert(state.has_discarded(b));
    if (*kind++ == Hazard::OutOfRange) {
      return b.logical_or(is_alive, hazards.in_range(b, site.instruction));
    }
    // The helper skips the sample, but still serves its derivatives.
    if (samples_with_derivatives(site.instruction.op())) use_gradients(b, site.instruction);
    if (looping[site.block] && involves_other_invocations(site.instruction)) state.end_loops(b);
    return is_alive;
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
  end_all_paths(module, resumed, state);
  skip_hazards(pass, resumed, state);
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
        "A discarded fragment runs the rest of the shader, without its writes. It branches around "
        "what the discard may have guarded: indices, texels and divisors that are out of range, "
        "buffer addresses, indexed descriptors, atomics, ray queries and subgroup operations. A "
        "sample through an indexed descriptor gets explicit gradients. Loops gain a counter, and a "
        "discarded fragment leaves one after 4096 iterations, and all of them after 16384.",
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
