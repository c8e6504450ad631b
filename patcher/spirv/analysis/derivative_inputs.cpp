#include "spirv/analysis/derivative_inputs.hpp"

#include <algorithm>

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
        graph_(module_.id_space()),
        call_conditions_(module_.id_space()),
        is_input_(module_.id_space()) {}

  void add(BlockIndex index) {
    const Block& block = flow_[index];
    const Id condition = block.construct != 0 ? flow_[block.construct].label.id()
                                              : call_condition(block.function.id());
    for (Instruction at = block.label.next(); at != block.terminator; at = at.next()) {
      add(at, condition);
    }
    const Instruction end = block.terminator;
    if (end.op() == spv::OpBranchConditional || end.op() == spv::OpSwitch) {
      graph_.link(end.word(1), block.merge ? block.label.id() : condition);
    } else if (end.op() == spv::OpReturnValue) {
      graph_.link(end.word(1), block.function.id());
      if (block.construct != 0) graph_.link(condition, block.function.id());
    }
    if (!block.merge) return;
    graph_.link(condition, block.label.id());
    for (const Instruction phi : phis_of(flow_[flow_.merge_of(index)].label)) {
      graph_.link(block.label.id(), phi.id());
    }
  }

  bool are_reached_from(const std::vector<Id>& values) const {
    return std::ranges::any_of(graph_.reached_from(values),
                               [&](Id id) { return is_input_.get(id) != 0; });
  }

 private:
  // Stands for whether the function is called.
  Id call_condition(Id function) {
    if (call_conditions_.get(function) == 0) call_conditions_[function] = module_.fresh_id();
    return call_conditions_.get(function);
  }

  static Id variable_of(Value pointer) { return access_path(pointer).root.id(); }

  void add_call(Instruction call, Id condition) {
    graph_.link(condition, call_condition(call.word(3)));
    graph_.link(call.word(3), call.id());
    for_each_argument(call, [&](Value argument, Id parameter) {
      graph_.link(argument.id(), parameter);
      if (argument.type().op() != spv::OpTypePointer) return;
      graph_.link(variable_of(argument), parameter);
      graph_.link(parameter, variable_of(argument));
    });
  }

  void add(Instruction instruction, Id condition) {
    const spv::Op op = instruction.op();
    if (op == spv::OpFunctionCall) return add_call(instruction, condition);
    if (op == spv::OpStore || op == spv::OpCopyMemory) {
      const Id variable = variable_of(instruction.arg(0));
      for (const Id source : {instruction.word(1), instruction.word(2), condition}) {
        graph_.link(source, variable);
      }
      return;
    }
    const Id result = instruction.id();
    if (result == 0) return;
    if (op == spv::OpLoad) graph_.link(variable_of(instruction.arg(0)), result);
    instruction.for_each_id([&](std::size_t at) {
      if (at != 1) graph_.link(instruction.word(at), result);
    });

    const bool differentiates_first = op >= spv::OpDPdx && op <= spv::OpFwidthCoarse;
    if (differentiates_first || samples_with_derivatives(op) || op == spv::OpImageQueryLod ||
        op == spv::OpGroupNonUniformQuadBroadcast || op == spv::OpGroupNonUniformQuadSwap) {
      is_input_[instruction.word(differentiates_first ? 3 : 4)] = 1;
      is_input_[condition] = 1;
    }
  }

  const ControlFlow& flow_;
  Module& module_;
  IdGraph graph_;
  IdMap call_conditions_;
  IdMap is_input_;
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

bool reaches_derivative(const ControlFlow& flow, const std::vector<BlockIndex>& blocks,
                        const std::vector<Id>& values) {
  DerivativeInputs inputs(flow);
  for (const BlockIndex index : blocks) inputs.add(index);
  return inputs.are_reached_from(values);
}

}  // namespace shadermend
