// SPIR-V allows a specialization constant only in a specialization composite. A driver that folds
// plain constants first gives the other kind the constant's default, or crashes.
#include "pass/pass.hpp"

namespace shadermend::patches {
namespace {

bool is_specialized(Instruction constant) {
  const spv::Op op = constant.op();
  return (op >= spv::OpSpecConstantTrue && op <= spv::OpSpecConstantOp) ||
         op == spv::OpSpecConstantCompositeReplicateEXT;
}

// A composite comes after its parts, so one walk also finds those that hold a changed one.
void run(Pass& pass) {
  Module& module = pass.module();
  const OpcodeFilter composites{spv::OpConstantComposite, spv::OpConstantCompositeReplicateEXT};
  module.for_each(Section::Globals, composites, [&](Instruction composite) {
    const bool replicates = composite.op() == spv::OpConstantCompositeReplicateEXT;
    if (!replicates && composite.op() != spv::OpConstantComposite) return;
    for (const Id part : composite.args()) {
      if (!is_specialized(module.definition(part))) continue;
      composite.rewrite(
          replicates ? spv::OpSpecConstantCompositeReplicateEXT : spv::OpSpecConstantComposite,
          composite.words().subspan(1));
      return pass.count();
    }
  });
}

}  // namespace

extern constexpr Patch spec_composites{
    .name = "spec-composites",
    .group = Group::Control,
    .summary = "Makes a constant composite of specialization constants a specialization composite.",
    .mends =
        "Textures are black or the driver crashes, because a translator put a specialization "
        "constant in an OpConstantComposite, where the driver does not specialize it.",
    .cost = "It adds no instructions.",
    .triggers = {spv::OpSpecConstantTrue, spv::OpSpecConstantFalse, spv::OpSpecConstant,
                 spv::OpSpecConstantComposite, spv::OpSpecConstantOp},
    .run = run,
};

}  // namespace shadermend::patches
