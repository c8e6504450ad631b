#include "patches/memory/waiting_loops.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "spirv/analysis/access_path.hpp"
#include "spirv/analysis/atomics.hpp"
#include "spirv/analysis/descriptors.hpp"
#include "spirv/analysis/pointers.hpp"
#include "spirv/analysis/uniform_sources.hpp"
#include "spirv/binary/id_graph.hpp"

namespace shadermend::patches {
namespace {

bool is_own_memory(Value pointer) {
  const Word storage = pointer.type().definition().word(2);
  return storage == spv::StorageClassFunction || storage == spv::StorageClassPrivate;
}

bool may_see_others(Instruction instruction) {
  const spv::Op op = instruction.op();
  if (op != spv::OpLoad) {
    return op == spv::OpFunctionCall || op == spv::OpImageRead || is_core_atomic(op);
  }
  const Word storage = instruction.arg(0).type().definition().word(2);
  if (storage == spv::StorageClassUniform) {
    return descriptor_behind(root_of_path(instruction.arg(0)).type()) != Descriptor::UniformBuffer;
  }
  return storage == spv::StorageClassWorkgroup || storage == spv::StorageClassStorageBuffer ||
         storage == spv::StorageClassPhysicalStorageBuffer;
}

bool is_comparison(spv::Op op) {
  return op >= spv::OpIEqual && op <= spv::OpFUnordGreaterThanEqual;
}

bool takes_a_step(spv::Op op) {
  return (op >= spv::OpIAdd && op <= spv::OpFDiv) ||
         (op >= spv::OpShiftRightLogical && op <= spv::OpShiftLeftLogical) || is_access_chain(op);
}

// A carrier takes a value from one iteration to the next: a variable, or an OpPhi of the header.
class Carriers {
 public:
  Carriers(const ControlFlow& flow, BlockIndex loop) : flow_(flow), loop_(loop) {}

  // Calls visit(Id carrier, bool is_stepped) for those from which `value` is plainly made.
  template <class Visit>
  void behind(Value value, Visit visit, bool is_stepped = false) {
    if (steps_left_ == 0 || flow_.block_of(value.id()) < loop_) return;
    --steps_left_;
    const Instruction source = value.definition();
    const spv::Op op = source.op();
    has_met_atomic_ |= is_core_atomic(op);
    if (op == spv::OpPhi && flow_.block_of(value.id()) == loop_) {
      return visit(value.id(), is_stepped);
    }
    if (op == spv::OpLoad && is_own_memory(source.arg(0))) {
      return visit(root_of_path(source.arg(0)).id(), is_stepped);
    }
    const bool passes_on = op == spv::OpLoad || op == spv::OpPhi || is_access_chain(op) ||
                           (op >= spv::OpVectorShuffle && op <= spv::OpCopyObject) ||
                           (is_arithmetic(op) && !is_comparison(op));
    if (!passes_on) return;
    source.for_each_id([&](std::size_t at) {
      if (at == 1) return;
      behind(Value(flow_.module(), source.word(at)), visit, is_stepped || takes_a_step(op));
    });
  }

  // A sum of what atomics return grows only as fast as other invocations supply it.
  bool steps(Value value, Id carrier) {
    bool found = false;
    behind(value, [&](Id each, bool is_stepped) { found |= is_stepped && each == carrier; });
    return found && !has_met_atomic_;
  }

 private:
  const ControlFlow& flow_;
  BlockIndex loop_;
  unsigned steps_left_ = 24;  // It bounds the depth too.
  bool has_met_atomic_ = false;
};

// The values that have a say in whether a loop ends. A label stands for its block being run.
class ExitCauses {
 public:
  explicit ExitCauses(const ControlFlow& flow) : flow_(flow), causes_(flow.module().id_space()) {}

  // `loop` is the innermost around the block.
  void read_block(BlockIndex index, BlockIndex loop) {
    const Block& block = flow_[index];
    const Id label = block.label.id();
    for (Instruction at = block.label.next(); at && at != block.terminator; at = at.next()) {
      if (at.op() == spv::OpStore && is_own_memory(at.arg(0))) {
        const Id variable = root_of_path(at.arg(0)).id();
        causes_.link(variable, at.word(2));
        causes_.link(variable, label);
      } else if (const Id id = at.id()) {
        at.for_each_id([&](std::size_t word) { causes_.link(id, at.word(word)); });
      }
    }
    const bool is_in_selection = index != loop && block.construct != loop;
    if (is_in_selection) link_to_branch(label, block.construct);

    const auto successors = flow_.successors(index);
    if (!successors.empty() && std::ranges::count(successors, flow_.merge_of(loop)) == 0) return;
    exits_.push_back(label);
    link_to_branch(label, index);
    // As in `if (more) continue; break;`.
    if (is_in_selection || successors.size() > 1 || !ends_plainly_.insert(loop).second) return;
    for (const BlockIndex from : flow_.predecessors(flow_.continue_of(loop))) {
      link_to_branch(label, from);
    }
  }

  // Sorted.
  std::vector<Id> find() const {
    std::vector<Id> found = causes_.reached_from(exits_);
    std::ranges::sort(found);
    return found;
  }

 private:
  void link_to_branch(Id effect, BlockIndex index) {
    causes_.link(effect, flow_[index].label.id());
    if (flow_.successors(index).size() > 1) causes_.link(effect, flow_[index].terminator.word(1));
  }

  const ControlFlow& flow_;
  IdGraph causes_;
  std::vector<Id> exits_;
  std::set<BlockIndex> ends_plainly_;  // The loops with an exit that is in no selection.
};

struct LoopFacts {
  bool repeats = false;  // Optimisers wrap a function that returns early in a loop that does not.
  bool sees_others = false;
  bool advances = false;
};

class LoopSurvey {
 public:
  explicit LoopSurvey(const ControlFlow& flow) : flow_(flow), facts_(flow.end()) {}

  bool finds_a_wait() {
    std::vector<BlockIndex> loop_of(flow_.end());
    ExitCauses causes(flow_);
    for (const BlockIndex index : flow_.order()) {
      const BlockIndex loop = flow_[index].is_loop() ? index : loop_of[flow_[index].construct];
      loop_of[index] = loop;
      if (loop != 0) causes.read_block(index, loop);
    }
    exit_causes_ = causes.find();
    for (const BlockIndex index : flow_.order()) {
      if (loop_of[index] != 0) read_block(index, loop_of[index]);
    }
    // Inner loops come first.
    for (auto index = flow_.order().rbegin(); index != flow_.order().rend(); ++index) {
      const LoopFacts& own = facts_[*index];
      if (!own.sees_others) continue;
      if (own.repeats && !own.advances) return true;
      facts_[loop_of[flow_[*index].construct]].sees_others = true;
    }
    return false;
  }

 private:
  using LoopCarriers = std::set<std::pair<BlockIndex, Id>>;

  void read_block(BlockIndex index, BlockIndex loop) {
    LoopFacts& facts = facts_[loop];
    for (const BlockIndex to : flow_.successors(index)) {
      facts.repeats |= to == loop && flow_.is_live(index, to);
    }
    const Block& block = flow_[index];
    for (Instruction at = block.label; at != block.terminator; at = at.next()) {
      facts.sees_others = facts.sees_others || may_see_others(at);
      if (!facts.advances) look_for_progress(at, loop, index == loop);
    }
  }

  void look_for_progress(Instruction at, BlockIndex loop, bool is_header) {
    const auto note = [&](Id carrier, LoopCarriers& these, const LoopCarriers& others) {
      these.emplace(loop, carrier);
      facts_[loop].advances |= others.contains({loop, carrier});
    };
    if (is_comparison(at.op())) {
      // A lock may count its attempts only to back off.
      if (!std::ranges::binary_search(exit_causes_, at.id())) return;
      for (const Value side : {at.arg(0), at.arg(1)}) {
        Carriers(flow_, loop).behind(side, [&](Id id, bool) { note(id, compared_, stepped_); });
      }
    } else if (at.op() == spv::OpStore && is_own_memory(at.arg(0))) {
      const Id variable = root_of_path(at.arg(0)).id();
      if (Carriers(flow_, loop).steps(at.arg(1), variable)) note(variable, stepped_, compared_);
    } else if (at.op() == spv::OpPhi && is_header) {
      for (std::size_t arg = 0; arg < at.arg_count(); arg += 2) {
        if (Carriers(flow_, loop).steps(at.arg(arg), at.id())) note(at.id(), stepped_, compared_);
      }
    }
  }

  const ControlFlow& flow_;
  std::vector<LoopFacts> facts_;  // By the loop's header.
  std::vector<Id> exit_causes_;
  LoopCarriers compared_;
  LoopCarriers stepped_;
};

}  // namespace

bool has_waiting_loop(const ControlFlow& flow) {
  return flow.module().summary().has(spv::OpLoopMerge) && LoopSurvey(flow).finds_a_wait();
}

}  // namespace shadermend::patches
