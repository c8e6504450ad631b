#include "spirv/analysis/derivative_inputs.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "spirv/analysis/access_path.hpp"
#include "spirv/analysis/calls.hpp"
#include "spirv/binary/id_graph.hpp"

namespace shadermend {
namespace {

// A function's id stands for its result, and a header's label for the choice of a path through its
// construct.
class DerivativeInputs {
 public:
  explicit DerivativeInputs(const ControlFlow& flow)
      : flow_(flow),
        module_(flow.module()),
        sources_(module_.id_space()),
        is_left_early_(flow.end()),
        is_added_(flow.end()) {}

  [[gnu::flatten]] void add(BlockIndex index) {
    const Block& block = flow_[index];
    is_added_[index] = true;
    const Id condition = block.construct != 0 ? flow_[block.construct].label.id()
                                              : call_condition(block.function.id());
    for (Instruction at = block.label.next(); at != block.terminator; at = at.next()) {
      add(at, condition);
    }
    const Instruction end = block.terminator;
    if (end.op() == spv::OpBranchConditional || end.op() == spv::OpSwitch) {
      link(end.word(1), block.merge ? block.label.id() : condition);
    } else if (end.op() == spv::OpReturnValue) {
      link(end.word(1), block.function.id());
      if (block.construct != 0) link(condition, block.function.id());
    }
    add_early_exits(index);
    if (!block.merge) return;
    link(condition, block.label.id());
    for (const BlockIndex joined : {flow_.merge_of(index), block.is_loop() ? index : 0}) {
      if (joined == 0) continue;
      for (const Instruction phi : phis_of(flow_[joined].label)) link(block.label.id(), phi.id());
    }
  }

  [[gnu::flatten]] IdMap all() const {
    IdMap is_input(module_.id_space());
    SmallVector<Id, 0> reached(module_.workspace());
    std::size_t count = 0;
    // Whether an id is new is hard to predict, so it is always written, and then perhaps kept.
    const auto reach = [&](Id id) {
      if (count == reached.size()) reached.resize(2 * count + 256);
      reached[count] = id;
      count += 1 - std::exchange(is_input[id], 1);
    };
    for (const Id id : inputs_) reach(id);
    for (std::size_t done = 0; done < count; ++done) {
      const Id id = reached[done];
      sources_.for_each_target(id, reach);
      // A value's own operands need no links.
      if (!is_added_[flow_.block_of(id)]) continue;
      const Instruction source = module_.find_definition(id);
      if (source.op() == spv::OpFunctionCall || source.op() == spv::OpLabel) continue;
      if (source.op() == spv::OpLoad) reach(variable_of(source.arg(0)));
      source.for_each_id([&](std::size_t at) {
        if (at != 1) reach(source.word(at));
      });
    }
    return is_input;
  }

 private:
  void link(Id source, Id result) { sources_.link(result, source); }

  // The condition of a break or a continue also decides how the rest of its loop runs.
  [[gnu::noinline]] void add_early_exits(BlockIndex index) {
    const BlockIndex own = flow_[index].merge ? index : flow_[index].construct;
    if (own == 0 || flow_[own].is_loop()) return;
    const bool leaves = std::ranges::any_of(flow_.successors(index), [&](BlockIndex to) {
      return flow_[to].construct != own && to != flow_.merge_of(own);
    });
    if (!leaves) return;
    for (BlockIndex at = own; !is_left_early_[at] && !flow_[at].is_loop();) {
      const BlockIndex outer = flow_[at].construct;
      if (outer == 0) break;
      is_left_early_[at] = true;
      link(flow_[at].label.id(), flow_[outer].label.id());
      at = outer;
    }
  }

  // Stands for whether the function is called.
  Id call_condition(Id function) {
    Id& condition = call_conditions_[function];
    if (condition == 0) condition = module_.fresh_id();
    return condition;
  }

  static Id variable_of(Value pointer) { return root_of_path(pointer).id(); }

  [[gnu::noinline]] void add_call(Instruction call, Id condition) {
    link(condition, call_condition(call.word(3)));
    link(call.word(3), call.id());
    for_each_argument(call, [&](Value argument, Id parameter) {
      link(argument.id(), parameter);
      if (argument.type().op() != spv::OpTypePointer) return;
      link(variable_of(argument), parameter);
      link(parameter, variable_of(argument));
    });
  }

  SHADERMEND_INLINE void add(Instruction instruction, Id condition) {
    const spv::Op op = instruction.op();
    if (op == spv::OpFunctionCall) return add_call(instruction, condition);
    if (op == spv::OpStore || op == spv::OpCopyMemory) {
      const Id variable = variable_of(instruction.arg(0));
      link(instruction.word(1), variable);
      link(instruction.word(2), variable);
      if (op == spv::OpCopyMemory) link(variable_of(instruction.arg(1)), variable);
      link(condition, variable);
      return;
    }
    const bool differentiates_first = op >= spv::OpDPdx && op <= spv::OpFwidthCoarse;
    if (differentiates_first || samples_with_derivatives(op) || op == spv::OpImageQueryLod ||
        op == spv::OpGroupNonUniformQuadBroadcast || op == spv::OpGroupNonUniformQuadSwap) {
      inputs_.insert(inputs_.end(), {instruction.word(differentiates_first ? 3 : 4), condition});
    }
  }

  const ControlFlow& flow_;
  Module& module_;
  IdGraph sources_;
  std::map<Id, Id> call_conditions_;
  std::vector<bool> is_left_early_;  // By header.
  std::vector<bool> is_added_;       // By block.
  std::vector<Id> inputs_;
};

}  // namespace

bool samples_with_derivatives(spv::Op op) {
  switch (op) {
    case spv::OpImageSampleImplicitLod:
    case spv::OpImageSampleDrefImplicitLod:
    case spv::OpImageSampleProjImplicitLod:
    case spv::OpImageSampleProjDrefImplicitLod:
    case spv::OpImageSparseSampleImplicitLod:
    case spv::OpImageSparseSampleDrefImplicitLod: return true;
    default: return false;
  }
}

IdMap derivative_inputs(const ControlFlow& flow, const std::vector<BlockIndex>& blocks) {
  DerivativeInputs inputs(flow);
  for (const BlockIndex index : blocks) inputs.add(index);
  return inputs.all();
}

bool reaches_derivative(const ControlFlow& flow, const std::vector<BlockIndex>& blocks,
                        const std::vector<Id>& values) {
  const IdMap inputs = derivative_inputs(flow, blocks);
  return std::ranges::any_of(values, [&](Id id) { return inputs.get(id) != 0; });
}

}  // namespace shadermend
