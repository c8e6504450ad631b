#include "spirv/analysis/control_flow.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace shadermend {
namespace {

// Notes the block of each result. Its branches are all easy to predict.
class ResultPlacer {
 public:
  ResultPlacer(Module& module, IdMap& block_of) : module_(module), block_of_(block_of) {}

  void place(Words run) {
    const Word* const end = run.data() + run.size();
    for (const Word* at = place_usual(run.data(), end); at != end; at = place_usual(at, end)) {
      place_unusual(at);
      at += length_of(*at);
    }
  }

 private:
  // Stops at a function's start or end, a rare opcode or a sparse id.
  [[gnu::noinline]] const Word* place_usual(const Word* at, const Word* end) {
    const std::span<Word> blocks = block_of_.dense();
    BlockIndex labels = labels_;
    const BlockIndex outside = outside_;
    for (; at != end; at += length_at(at)) {
      const Word op = opcode_of(*at);
      if (op >= OpcodeFilter::kFirstRare || (op >= spv::OpFunction && op <= spv::OpFunctionEnd))
        break;
      // Id 0 stands for none.
      const Word result_at = grammar::kCoreLayouts[op].result_at;
      const Id id = at[result_at] * ((result_at + 1) / 2);
      if (id >= blocks.size()) break;
      labels += op == spv::OpLabel ? 1 : 0;
      blocks[id] = labels == outside ? 0 : labels;
    }
    labels_ = labels;
    return at;
  }

  void place_unusual(const Word* words) {
    const spv::Op op = opcode_of(*words);
    if (op == spv::OpLabel) ++labels_;
    if (op == spv::OpFunction || op == spv::OpFunctionEnd) outside_ = labels_;
    const BlockIndex current = labels_ == outside_ ? 0 : labels_;
    if (const Word result_at = grammar::layout_of(op).result_at)
      block_of_[words[result_at]] = current;
    // Also for an opcode that the grammar lacks.
    if (length_of(*words) > 2 && module_.find_definition(words[2]).words().data() == words) {
      block_of_[words[2]] = current;
    }
  }

  Module& module_;
  IdMap& block_of_;
  BlockIndex labels_ = 0;   // So far.
  BlockIndex outside_ = 0;  // Their number at the latest start or end of a function.
};

// Of the block that ends before `place`. Debug information can follow it.
Instruction terminator_before(Instruction place) {
  for (Instruction at = place.previous(); at.op() != spv::OpLabel; at = at.previous()) {
    const spv::Op op = at.op();
    if (at.id() == 0 && op != spv::OpLine && op != spv::OpNoLine && op != spv::OpLoopMerge &&
        op != spv::OpSelectionMerge) {
      return at;
    }
  }
  throw Malformed("a block does not end");
}

}  // namespace

ControlFlow::ControlFlow(Module& module) : ControlFlow(module, Placed::All) {}

ControlFlow::ControlFlow(Module& module, Placed placed)
    : module_(module), block_of_(module.id_space()) {
  read_blocks();
  if (placed == Placed::All) place_results();
  link_blocks();
  sort_blocks();
  find_dominators();
  find_constructs();
}

BlockIndex ControlFlow::target(Id label) const {
  const BlockIndex index = block_of(label);
  if (index == 0 || blocks_[index].id != label) {
    throw Malformed("id " + std::to_string(label) + " should be a label");
  }
  return index;
}

[[gnu::flatten]] void ControlFlow::read_blocks() {
  blocks_.reserve(module_.count(spv::OpLabel) + 1);
  blocks_.push_back({});
  Instruction function;
  BlockIndex current = 0;
  const OpcodeFilter shaping{spv::OpFunction,  spv::OpFunctionEnd,    spv::OpFunctionCall,
                             spv::OpLoopMerge, spv::OpSelectionMerge, spv::OpLabel};
  module_.for_each(Section::Functions, shaping, [&](Instruction instruction) {
    const spv::Op op = instruction.op();
    if (op == spv::OpSelectionMerge || op == spv::OpLoopMerge) {
      if (current != 0) blocks_[current].merge = instruction;
      return;
    }
    if (op == spv::OpFunctionCall) {
      block_of_[instruction.word(2)] = current;
      return;
    }
    if (current != 0) blocks_[current].terminator = terminator_before(instruction);
    current = op == spv::OpLabel ? add_block(function, instruction) : 0;
    if (op != spv::OpLabel) function = instruction;
  });
}

void ControlFlow::place_results() {
  ResultPlacer results(module_, block_of_);
  module_.read_runs(Section::Functions, [&](Words run) { results.place(run); });
  block_of_[0] = 0;
}

BlockIndex ControlFlow::add_block(Instruction function, Instruction label) {
  if (!function || function.op() != spv::OpFunction) throw Malformed("a block has no function");
  blocks_.push_back({.function = function, .label = label, .id = label.word(1)});
  return block_of_[label.word(1)] = end() - 1;
}

// Block 0 leads to the first block of each function.
void ControlFlow::link_blocks() {
  successors_.starts.resize(end() + 1);
  successors_.items.reserve(2 * blocks_.size());
  predecessors_.starts.resize(end() + 2);
  for (BlockIndex index = 1; index < end(); ++index) {
    if (blocks_[index].function != blocks_[index - 1].function) successors_.items.push_back(index);
  }
  std::vector<BlockIndex> last_source(end());
  for (BlockIndex from = 1; from < end(); ++from) {
    successors_.starts[from] = static_cast<std::uint32_t>(successors_.items.size());
    read_ahead(from);
    const Instruction branch = blocks_[from].terminator;
    const auto link = [&](std::size_t at) {
      const BlockIndex to = target(branch.word(at));
      if (std::exchange(last_source[to], from) == from) return;
      successors_.items.push_back(to);
      ++predecessors_.starts[to + 2];
    };
    if (branch.op() == spv::OpBranch) {
      link(1);
    } else if (branch.op() == spv::OpBranchConditional) {
      link(2);
      link(3);
    } else if (branch.op() == spv::OpSwitch) {
      branch.for_each_id([&](std::size_t at) {
        if (at != 1) link(at);
      });
    }
  }
  successors_.starts.back() = static_cast<std::uint32_t>(successors_.items.size());

  // A counting sort. Filling a list moves its start to where the next one's belongs.
  auto& starts = predecessors_.starts;
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  predecessors_.items.resize(starts.back());
  for (BlockIndex from = 1; from < end(); ++from) {
    for (const BlockIndex to : successors(from)) predecessors_.items[starts[to + 1]++] = from;
  }
}

// Reverse postorder.
void ControlFlow::sort_blocks() {
  std::vector<std::pair<BlockIndex, std::uint32_t>> path;  // With the successors done so far.
  path.reserve(end());
  order_.reserve(end());
  path.emplace_back(0, 0);
  while (!path.empty()) {
    const BlockIndex index = path.back().first;
    const auto next = successors(index);
    if (path.back().second == next.size()) {
      if (index != 0) order_.push_back(index);
      path.pop_back();
      continue;
    }
    const BlockIndex successor = next[path.back().second++];
    if (!std::exchange(blocks_[successor].reachable, true)) path.emplace_back(successor, 0);
  }
  std::reverse(order_.begin(), order_.end());
}

// Structured control flow is reducible, so back edges do not matter and one pass is enough.
void ControlFlow::find_dominators() {
  rungs_.resize(end());
  for (const BlockIndex index : order_) {
    std::optional<BlockIndex> common;
    for (const BlockIndex from : predecessors(index)) {
      if (rungs_[from].depth != 0) common = common ? common_dominator(*common, from) : from;
    }
    const BlockIndex parent = common.value_or(0);
    const Rung near = rungs_[parent];
    const Rung far = rungs_[near.leap];
    const bool doubles = near.depth - far.depth == far.depth - rungs_[far.leap].depth;
    blocks_[index].dominator = parent;
    rungs_[index] = {near.depth + 1, doubles ? far.leap : parent};
  }
}

void ControlFlow::find_constructs() {
  std::vector<std::uint8_t> placed(end());
  const auto place = [&](BlockIndex index, BlockIndex header) {
    if (std::exchange(placed[index], 1) == 0) blocks_[index].construct = header;
  };
  for (const BlockIndex index : order_) {
    read_ahead(index);
    const Block& block = blocks_[index];
    const Block& above = blocks_[block.dominator];
    place(index, above.merge ? block.dominator : above.construct);
    if (block.merge) place(merge_of(index), block.construct);
    if (block.is_loop()) place(continue_of(index), index);
  }
}

BlockIndex ControlFlow::ancestor(BlockIndex index, std::uint32_t depth) const {
  while (rungs_[index].depth > depth) {
    const BlockIndex leap = rungs_[index].leap;
    index = rungs_[leap].depth >= depth ? leap : blocks_[index].dominator;
  }
  return index;
}

BlockIndex ControlFlow::common_dominator(BlockIndex a, BlockIndex b) const {
  a = ancestor(a, rungs_[b].depth);
  b = ancestor(b, rungs_[a].depth);
  while (a != b) {
    const bool leaps = rungs_[a].leap != rungs_[b].leap;
    a = leaps ? rungs_[a].leap : blocks_[a].dominator;
    b = leaps ? rungs_[b].leap : blocks_[b].dominator;
  }
  return a;
}

bool ControlFlow::dominates(BlockIndex above, BlockIndex below) const {
  return ancestor(below, rungs_[above].depth) == above;
}

bool ControlFlow::is_live(BlockIndex from, BlockIndex to) const {
  if (!blocks_[from].reachable) return false;
  const Instruction branch = blocks_[from].terminator;
  if (branch.op() != spv::OpBranchConditional) return true;
  const auto condition = branch.arg(0).constant();
  return !condition || branch.word(*condition != 0 ? 2 : 3) == blocks_[to].id;
}

Instructions phis_of(Instruction label) {
  Instructions phis;
  for (Instruction at = label.next(); at; at = at.next()) {
    if (at.op() == spv::OpPhi) {
      phis.push_back(at);
    } else if (!label.module().is_debug_info(at)) {
      break;
    }
  }
  return phis;
}

}  // namespace shadermend
