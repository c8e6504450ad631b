// In Direct3D 9, zero times infinity or NaN is zero. (y == 0 ? 0 : x) * (x == 0 ? 0 : y) does the
// same, and some compilers turn that shape back into one instruction.
#include <cmath>

#include "pass/pass.hpp"
#include "spirv/analysis/known_values.hpp"

namespace shadermend::patches {
namespace {

// Whether `x` can be infinite or NaN while `other` is zero.
bool needs_guard(Value x, Value other) {
  return x != other && !is_never_zero(other) &&
         !constant_reals_are(x, [](double number) { return std::isfinite(number); });
}

bool needs_guards(Value x, Value y) { return needs_guard(x, y) || needs_guard(y, x); }

// `y` may be a scalar beside a vector.
std::array<Value, 2> factors(Builder& b, Value x, Value y) {
  const Type type = x.type();
  const Value wide_y = b.fit(y, type);
  const bool guards_x = needs_guard(x, y);
  const bool guards_y = needs_guard(y, x);
  if (!guards_x && !guards_y) return {x, wide_y};
  const Type bools = type.as_bool();
  const Value zero = b.module().real(type, 0);
  const auto guarded = [&](Value factor, Value other) {
    return b.op(spv::OpSelect, type, {b.op(spv::OpFOrdEqual, bools, {other, zero}), zero, factor});
  };
  return {guards_x ? guarded(x, wide_y) : x, guards_y ? guarded(wide_y, x) : wide_y};
}

Value times(Builder& b, Value x, Value y) {
  const auto [p, q] = factors(b, x, y);
  return b.mul(p, q);
}

Value matrix_times_vector(Builder& b, Value matrix, Value vector) {
  Value sum;
  for (Word index = 0; index < vector.type().components(); ++index) {
    const Value column = b.extract(matrix, index);
    const Value term = times(b, column, b.extract(vector, index));
    sum = sum ? b.add(sum, term) : term;
  }
  return sum;
}

// A matrix or vector of `type` whose part n is make(part n of `source`).
Value from_parts_of(Builder& b, Value source, Type type, Callback<Value(Value)> make) {
  std::array<Value, kMaxComponents> parts;
  const Word count = type.op() == spv::OpTypeMatrix ? type.length().value_or(0) : type.components();
  for (Word index = 0; index < count; ++index) parts[index] = make(b.extract(source, index));
  return b.construct(type, std::span(parts).first(count));
}

Value matrix_product(Builder& b, Instruction product) {
  const Type type = product.type();
  const Value x = product.arg(0);
  const Value y = product.arg(1);
  switch (product.op()) {
    case spv::OpMatrixTimesVector: return matrix_times_vector(b, x, y);
    case spv::OpMatrixTimesMatrix:
      return from_parts_of(b, y, type, [&](Value part) { return matrix_times_vector(b, x, part); });
    case spv::OpOuterProduct:
      return from_parts_of(b, y, type, [&](Value part) { return times(b, x, part); });
    case spv::OpVectorTimesMatrix:
      return from_parts_of(b, y, type, [&](Value column) {
        const auto [p, q] = factors(b, x, column);
        return b.op(spv::OpDot, type.scalar(), {p, q});
      });
    default:
      if (!needs_guards(x, y)) return {};
      return from_parts_of(b, x, type, [&](Value column) { return times(b, column, y); });
  }
}

Value plain_product(Builder& b, Instruction product) {
  const Value x = product.arg(0);
  const Value y = product.arg(1);
  if (!x.type().is_float()) return {};
  if (product.op() == spv::OpVectorTimesScalar)
    return needs_guards(x, y) ? times(b, x, y) : Value();
  const auto [p, q] = factors(b, x, y);
  if (p == x && q == y) return {};
  return product.glsl() == GLSLstd450Fma ? b.clone_op(product, {p, q, product.arg(2)})
                                         : b.clone_op(product, {p, q});
}

Value mix(Builder& b, Instruction call) {
  const Value weight = call.arg(2);
  const Value first = times(b, call.arg(0), b.sub(1, weight));
  return b.add(first, times(b, call.arg(1), weight));
}

Value cross(Builder& b, Instruction call) {
  const auto term = [&](Value x, Value y) {
    const Value turned = b.swizzle(x, {1, 2, 0});
    return times(b, turned, b.swizzle(y, {2, 0, 1}));
  };
  const Value first = term(call.arg(0), call.arg(1));
  return b.sub(first, term(call.arg(1), call.arg(0)));
}

void run(Pass& pass) {
  pass.replace([&](Builder& b, Instruction product) {
    const Type type = product.type();
    if (type.op() != spv::OpTypeMatrix && !type.is_float()) {
      pass.leave("a product is of cooperative matrices, or of floats that are not IEEE 754's");
      return Value();
    }
    if (product.glsl() == GLSLstd450FMix) return mix(b, product);
    if (product.glsl() == GLSLstd450Cross) return cross(b, product);
    const bool has_matrix =
        product.op() >= spv::OpMatrixTimesScalar && product.op() <= spv::OpOuterProduct;
    return has_matrix ? matrix_product(b, product) : plain_product(b, product);
  });
}

}  // namespace

extern constexpr Patch legacy_mul{
    .name = "legacy-mul",
    .group = Group::Floats,
    .summary =
        "Makes 0 times anything 0, as in Direct3D 9, also in dot, fma, mix, cross and matrix "
        "products.",
    .mends =
        "Surfaces are black or missing, because a shader written for Direct3D 9 switches a term "
        "off by multiplying it by 0, even when the term is infinite or NaN.",
    .cost =
        "Each multiply gains four instructions. A matrix product is computed a column at a time.",
    .declines =
        "It leaves squares and products with a finite constant other than 0, which need no guard, "
        "and cooperative matrices.",
    .triggers = {spv::OpFMul, spv::OpDot, GLSLstd450Fma, GLSLstd450FMix, GLSLstd450Cross,
                 spv::OpVectorTimesScalar, spv::OpMatrixTimesScalar, spv::OpVectorTimesMatrix,
                 spv::OpMatrixTimesVector, spv::OpMatrixTimesMatrix, spv::OpOuterProduct},
    .run = run,
};

}  // namespace shadermend::patches
