// Some compilers get the vector form of an operation wrong and the scalar form right. Each
// component keeps the same instruction, and so the same answer for NaN.
#include "pass/pass.hpp"

namespace shadermend::patches {
namespace {

// A vector that was just put together, as this patch's own results are, need not be taken apart.
Value component_of(Builder& b, Value vector, Word component) {
  const Instruction source = vector.definition();
  const bool has_parts =
      source.op() == spv::OpConstantComposite || (source.op() == spv::OpCompositeConstruct &&
                                                  source.arg_count() == vector.type().components());
  return has_parts ? source.arg(component) : b.component(vector, component);
}

Value by_components(Builder& b, Instruction operation) {
  const Type type = operation.type();
  std::array<Value, 3> storage;
  const auto scalars = std::span(storage).first(std::min(operation.arg_count(), storage.size()));
  return b.each_component(type, [&](Word component) {
    for (std::size_t index = 0; index < scalars.size(); ++index) {
      scalars[index] = component_of(b, operation.arg(index), component);
    }
    return b.clone_op(operation, type.scalar(), scalars);
  });
}

void run(Pass& pass) {
  for (const Instruction operation : pass.module().find(pass.options().triggers())) {
    if (operation.type().is_vector()) pass.count(Builder::replace(operation, by_components));
  }
}

}  // namespace

extern constexpr Patch scalarize{
    .name = "scalarize",
    .group = Group::Integers,
    .neutral = true,
    .summary = "Does vector min, max, clamp, bitwise operations and shifts a component at a time.",
    .mends =
        "One colour channel or coordinate is wrong, or the driver's compiler crashes, because it "
        "mishandles one of these operations on vectors.",
    .cost =
        "Each component takes up to four instructions. Most GPUs work a component at a time "
        "anyway, and run no slower.",
    .declines = "It leaves expressions of specialization constants.",
    .triggers = {GLSLstd450FMin, GLSLstd450FMax, GLSLstd450FClamp, GLSLstd450NMin, GLSLstd450NMax,
                 GLSLstd450NClamp, GLSLstd450SMin, GLSLstd450SMax, GLSLstd450SClamp, GLSLstd450UMin,
                 GLSLstd450UMax, GLSLstd450UClamp, spv::OpBitwiseAnd, spv::OpBitwiseOr,
                 spv::OpBitwiseXor, spv::OpNot, spv::OpShiftLeftLogical, spv::OpShiftRightLogical,
                 spv::OpShiftRightArithmetic},
    .run = run,
};

}  // namespace shadermend::patches
