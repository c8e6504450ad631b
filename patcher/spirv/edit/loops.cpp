#include "spirv/edit/loops.hpp"

#include <algorithm>

#include "spirv/edit/new_edges.hpp"

namespace shadermend {
namespace {

bool is_back_edge(const ControlFlow& flow, BlockIndex from, BlockIndex header) {
  return flow.is_live(from, header) && flow.dominates(header, from);
}

struct Counter {
  BlockIndex header;
  Value count;
  Id next;  // What the back edge brings; not yet defined.
};

// An OpPhi for each of these loops that can repeat.
std::vector<Counter> add_counters(const ControlFlow& flow, const std::vector<BlockIndex>& headers) {
  Module& module = flow.module();
  std::vector<Counter> counters;
  std::vector<Word> phi;
  for (const BlockIndex index : headers) {
    flow.read_ahead(index);
    const auto predecessors = flow.predecessors(index);
    const auto repeats = [&](BlockIndex from) { return is_back_edge(flow, from, index); };
    if (std::ranges::none_of(predecessors, repeats)) continue;
    const Id next = module.fresh_id();
    phi = {module.uint_type().id(), module.fresh_id()};
    for (const BlockIndex from : predecessors) {
      phi.insert(phi.end(), {repeats(from) ? next : module.uint(0).id(), flow[from].id});
    }
    const Instruction count = module.insert_before(flow[index].label.next(), spv::OpPhi, phi);
    counters.push_back({index, count.value(), next});
  }
  return counters;
}

// Leaves only the OpPhis and the OpLoopMerge in the header, with no branch yet. The rest becomes
// a new block, whose label is returned.
Instruction split_header(const ControlFlow& flow, BlockIndex index) {
  Module& module = flow.module();
  const Id body = module.fresh_id();
  const Block& header = flow[index];
  const Id label = header.label.id();
  const Instructions phis = phis_of(header.label);
  module.move_before((phis.empty() ? header.label : phis.back()).next(), header.merge);

  const auto successors = flow.successors(index);
  for (const BlockIndex successor : successors) {
    for (const Instruction phi : phis_of(flow[successor].label)) {
      for (std::size_t at = 4; at < phi.size(); at += 2) {
        if (phi.word(at) == label) phi.set_word(at, body);
      }
    }
  }

  // Only a header may fork within its loop without a merge instruction of its own.
  const auto stays_in_body = [&](BlockIndex to) {
    return to != flow.merge_of(index) && to != flow.continue_of(index);
  };
  if (std::ranges::count_if(successors, stays_in_body) > 1) {
    const Id nowhere = module.fresh_id();
    const Instruction following = header.terminator.next();
    module.insert_before(header.terminator, spv::OpSelectionMerge, {nowhere, 0});
    module.insert_before(following, spv::OpLabel, {nowhere});
    module.insert_before(following, spv::OpUnreachable, {});
  }
  if (header.merge.word(2) == label) header.merge.set_word(2, body);
  return module.insert_before(header.merge.next(), spv::OpLabel, {body});
}

}  // namespace

Id split_loop_header(const ControlFlow& flow, BlockIndex header) {
  const Instruction body = split_header(flow, header);
  flow.module().insert_before(body, spv::OpBranch, {body.id()});
  return body.id();
}

void change_loop_control(Instruction merge, Word cleared, Word set) {
  const Word mask = merge.word(3);
  std::vector<Word> words{merge.word(1), merge.word(2), (mask & ~cleared) | set};
  std::size_t at = 4;
  // Each of these bits has one literal. Those of vendors' bits follow, and are kept.
  for (Word bit = spv::LoopControlDependencyLengthMask; bit <= spv::LoopControlPartialCountMask;
       bit <<= 1) {
    if ((mask & bit) == 0) continue;
    const Word literal = merge.word(at++);
    if ((cleared & bit) == 0) words.push_back(literal);
  }
  while (at < merge.size()) words.push_back(merge.word(at++));
  merge.rewrite(spv::OpLoopMerge, words);
}

// The test comes first in the header. There the loop's OpPhis hold what the last whole iteration
// left, wherever the loop has its own exits.
std::uint32_t limit_loops(const ControlFlow& flow, const std::vector<BlockIndex>& headers,
                          Word limit, Callback<Value(Builder&, BlockIndex, Value)> step) {
  Module& module = flow.module();
  // All the counters come first: one loop's new exit can lead straight to the next one's header.
  const std::vector<Counter> counters = add_counters(flow, headers);
  for (const auto& [index, count, next] : counters) {
    flow.read_ahead(index);
    const Block& header = flow[index];
    const Instruction body = split_header(flow, index);
    Builder b = Builder::before(header.merge);
    const Value is_over = b.compare(spv::OpUGreaterThanEqual, count, limit);
    module.insert_before(header.merge, spv::OpIAdd,
                         {count.type().id(), next, count.id(), step(b, index, is_over).id()});
    module.insert_before(body, spv::OpBranchConditional,
                         {is_over.id(), header.merge.word(1), body.id()});
    add_phi_parents(flow, flow.merge_of(index), std::array{header.label.id()});

    // These are promises, which the new exit can break.
    constexpr Word kPromises =
        Word{spv::LoopControlMinIterationsMask} | spv::LoopControlIterationMultipleMask;
    if ((header.merge.word(3) & kPromises) != 0) change_loop_control(header.merge, kPromises);
  }
  if (!counters.empty()) repair_flow(flow);
  return static_cast<std::uint32_t>(counters.size());
}

std::uint32_t limit_loops(const ControlFlow& flow, const std::vector<BlockIndex>& headers,
                          Word limit, Callback<Value(Builder&)> step) {
  return limit_loops(flow, headers, limit, [&](Builder& b, BlockIndex, Value) { return step(b); });
}

std::vector<BlockIndex> application_loops(const ControlFlow& flow) {
  std::vector<BlockIndex> loops;
  for (BlockIndex index = 1; index < flow.end(); ++index) {
    flow.read_ahead(index);
    if (flow[index].is_loop() && flow.module().name(flow[index].id) != kCountedLoop) {
      loops.push_back(index);
    }
  }
  return loops;
}

}  // namespace shadermend
