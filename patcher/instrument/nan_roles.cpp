#include "instrument/nan_roles.hpp"

#include <cmath>

#include "spirv/analysis/known_values.hpp"

namespace shadermend {
namespace {

constexpr NanRole kKeeps{NanRole::Keeps};
constexpr NanRole kArithmetic{NanRole::Makes, Fault::InvalidArithmetic};
constexpr NanRole kMixingArithmetic{NanRole::Makes, Fault::InvalidArithmetic, false};
constexpr NanRole kReceives{NanRole::Receives, Fault::IncomingNan};

bool is_finite(Value x) {
  return constant_reals_are(x, [](double number) { return std::isfinite(number); });
}

bool is_plain_factor(Value x) { return is_finite(x) && is_never_zero(x); }

bool holds_floats(Type type) {
  switch (type.op()) {
    case spv::OpTypeMatrix:
    case spv::OpTypeArray:
    case spv::OpTypeStruct: return true;
    default: return type.is_float();
  }
}

NanRole makes_unless(bool is_safe, Fault fault) {
  return is_safe ? kKeeps : NanRole{NanRole::Makes, fault};
}

NanRole role_of_function(Instruction call) {
  switch (call.glsl()) {
    case GLSLstd450Sqrt:
    case GLSLstd450InverseSqrt:
      return makes_unless(is_never_negative(call.arg(0)), Fault::NegativeRoot);
    case GLSLstd450Log:
    case GLSLstd450Log2: return makes_unless(is_never_negative(call.arg(0)), Fault::NegativeLog);
    case GLSLstd450Pow:
      return makes_unless(is_never_negative(call.arg(0)) &&
                              (is_never_zero(call.arg(0)) || is_never_zero(call.arg(1))),
                          Fault::NegativePow);
    case GLSLstd450Asin:
    case GLSLstd450Acos: return {NanRole::Makes, Fault::InverseTrig};
    case GLSLstd450Normalize: return {NanRole::Makes, Fault::ZeroNormalize, false};
    case GLSLstd450FMin:
    case GLSLstd450FMax:
    case GLSLstd450FClamp:
    case GLSLstd450NMin:
    case GLSLstd450NMax:
    case GLSLstd450NClamp:
    case GLSLstd450FSign:
    case GLSLstd450SmoothStep: return {NanRole::MayDrop};
    case GLSLstd450FAbs:
    case GLSLstd450Round:
    case GLSLstd450RoundEven:
    case GLSLstd450Trunc:
    case GLSLstd450Floor:
    case GLSLstd450Ceil:
    case GLSLstd450Radians:
    case GLSLstd450Degrees:
    case GLSLstd450Exp:
    case GLSLstd450Exp2:
    case GLSLstd450Ldexp: return kKeeps;
    case GLSLstd450Length:
    case GLSLstd450PackHalf2x16: return {NanRole::Keeps, Fault::None, false};
    case GLSLstd450Distance:
    case GLSLstd450Cross:
    case GLSLstd450FaceForward:
    case GLSLstd450Reflect:
    case GLSLstd450Refract:
    case GLSLstd450Determinant:
    case GLSLstd450MatrixInverse:
    case GLSLstd450ModfStruct:
    case GLSLstd450FrexpStruct: return kMixingArithmetic;
    case GLSLstd450UnpackHalf2x16:
    case GLSLstd450PackDouble2x32:
    case GLSLstd450InterpolateAtCentroid:
    case GLSLstd450InterpolateAtSample:
    case GLSLstd450InterpolateAtOffset: return kReceives;
    case GLSLstd450Step:
    case GLSLstd450UnpackSnorm2x16:
    case GLSLstd450UnpackUnorm2x16:
    case GLSLstd450UnpackSnorm4x8:
    case GLSLstd450UnpackUnorm4x8: return {};
    default: return call.type().is_float() ? kArithmetic : NanRole();
  }
}

// Translators keep floats in integers, and integers in floats, so bits are followed both ways.
NanRole role_of_bitcast(Instruction cast) {
  const Type from = cast.arg(0).type();
  const Type to = cast.type();
  if (!from.is_float() && !from.is_integer()) return {};
  NanRole role = to.is_float() ? kReceives : kKeeps;
  role.by_component = from.components() == to.components();
  return role;
}

bool moves_components(spv::Op op) {
  return (op >= spv::OpVectorExtractDynamic && op <= spv::OpCopyObject) ||
         op == spv::OpCopyLogical || op == spv::OpSelect || op == spv::OpPhi;
}

}  // namespace

NanRole nan_role(Instruction instruction) {
  const spv::Op op = instruction.op();
  if (moves_components(op)) return {NanRole::Moves};
  if (instruction.glsl() != GLSLstd450Bad) return role_of_function(instruction);
  if (op == spv::OpBitcast) return role_of_bitcast(instruction);
  if (!holds_floats(instruction.type())) return {};
  const auto either = [&](bool (*test)(Value)) {
    return test(instruction.arg(0)) || test(instruction.arg(1));
  };
  switch (op) {
    case spv::OpUndef:
    case spv::OpConvertSToF:
    case spv::OpConvertUToF: return {};
    case spv::OpFNegate:
    case spv::OpFConvert:
    case spv::OpQuantizeToF16: return kKeeps;
    case spv::OpFAdd:
    case spv::OpFSub: return either(is_finite) ? kKeeps : kArithmetic;
    case spv::OpFMul:
    case spv::OpVectorTimesScalar:
      if (instruction.arg(0) == instruction.arg(1)) return kKeeps;
      [[fallthrough]];
    case spv::OpFDiv: return either(is_plain_factor) ? kKeeps : kArithmetic;
    case spv::OpFRem:
    case spv::OpFMod: return kArithmetic;
    case spv::OpDot:
    case spv::OpTranspose:
    case spv::OpOuterProduct:
    case spv::OpMatrixTimesScalar:
    case spv::OpVectorTimesMatrix:
    case spv::OpMatrixTimesVector:
    case spv::OpMatrixTimesMatrix: return kMixingArithmetic;
    default: return kReceives;
  }
}

MovedArguments moved_arguments(Instruction move) {
  switch (move.op()) {
    case spv::OpPhi: return {0, move.arg_count(), 2};
    case spv::OpSelect: return {1, 3};
    case spv::OpCompositeConstruct: return {0, move.arg_count()};
    case spv::OpVectorShuffle:
    case spv::OpVectorInsertDynamic:
    case spv::OpCompositeInsert: return {0, 2};
    default: return {0, 1};
  }
}

void for_each_nan_operand(Instruction instruction, NanRole role, Callback<void(Value)> visit) {
  Module& module = instruction.module();
  if (role.kind == NanRole::Moves || instruction.op() == spv::OpBitcast) {
    const auto [first, end, step] = moved_arguments(instruction);
    for (std::size_t at = first; at < end; at += step) visit(instruction.arg(at));
  } else if (role.kind != NanRole::Receives) {
    for (const Id id : instruction.args()) {
      if (const Value operand(module, id); holds_floats(operand.type())) visit(operand);
    }
  } else if (instruction.op() != spv::OpLoad && instruction.type().is_float()) {
    // As in a derivative or a subgroup operation.
    instruction.for_each_id([&](std::size_t at) {
      const Instruction operand = module.definition(instruction.word(at));
      const bool is_value = grammar::layout_of(operand.op()).result_at == 2;
      if (is_value && operand.type() == instruction.type()) visit(operand.value());
    });
  }
}

Value is_outside_domain(Builder& b, Instruction instruction, Fault fault) {
  const Value x = instruction.arg(0);
  switch (fault) {
    case Fault::NegativeRoot:
    case Fault::NegativeLog: return b.compare(spv::OpFOrdLessThan, x, 0);
    case Fault::NegativePow: {
      const Value is_negative = b.compare(spv::OpFOrdLessThan, x, 0);
      if (is_never_zero(instruction.arg(1))) return is_negative;
      const Value has_zero_base = b.equal(x, 0);
      return b.logical_or(is_negative,
                          b.logical_and(has_zero_base, b.equal(instruction.arg(1), 0)));
    }
    case Fault::InverseTrig: return b.compare(spv::OpFOrdGreaterThan, b.abs(x), 1);
    case Fault::ZeroNormalize:
      return b.equal(x.type().is_vector() ? b.op(spv::OpDot, x.type().scalar(), {x, x}) : x, 0);
    default: return {};
  }
}

}  // namespace shadermend
