// Vulkan promises sin and cos only from -pi to pi, and nothing for asin(1.0000001) or atan(0, 0).
// A tanh made of exponentials divides infinity by infinity.
#include <bit>
#include <cmath>
#include <numbers>

#include "pass/pass.hpp"
#include "patches/floats/angle_reduction.hpp"
#include "spirv/analysis/known_values.hpp"

namespace shadermend::patches {
namespace {

constexpr double kPi = std::numbers::pi;

bool is_within(Value x, double limit) {
  return constant_reals_are(x, [&](double number) { return std::abs(number) <= limit; });
}

Value is_beyond(Builder& b, Value x, double limit) {
  return b.compare(spv::OpFOrdGreaterThan, b.abs(x), limit);
}

// By the bits, which also rules out NaN and infinity.
Value is_finite_beyond_pi(Builder& b, Value x) {
  constexpr Word kFirst = std::bit_cast<Word>(static_cast<float>(kPi)) + 1;
  constexpr Word kInfinity = 0x7F800000;
  const Value magnitude = b.logical_and(b.to_unsigned(x), 0x7FFFFFFF);
  return b.compare(spv::OpULessThan, b.sub(magnitude, kFirst), kInfinity - kFirst);
}

// The body of a function of `x`. An angle that is in range gives the driver's own answer. Any other
// is reduced to a quadrant, and not only to one turn, which would lose the digits of a result near
// 0.
Value periodic(Builder& b, GLSLstd450 which, Value x) {
  Module& module = b.module();
  b.set_precise(true);
  const Instruction function = x.definition().previous();
  const Value angle_variable = Builder::add_local(function, x.type());
  const Value quadrant_variable = Builder::add_local(function, module.uint_type());
  b.store(angle_variable, x);
  b.store(quadrant_variable, module.uint(0));
  b.if_then(is_finite_beyond_pi(b, x), [&] {
    const ReducedAngle reduced = reduce_angle(b, x);
    b.store(angle_variable, reduced.angle);
    b.store(quadrant_variable, reduced.quadrant);
  });
  const Value angle = b.load(angle_variable);
  Value quadrant = b.load(quadrant_variable);
  if (which == GLSLstd450Cos) quadrant = b.add(quadrant, 1);
  const Value is_odd = b.not_equal(b.logical_and(quadrant, 1), 0);
  if (which == GLSLstd450Tan) {
    const Value tangent = b.glsl(GLSLstd450Tan, {angle});
    return b.select(is_odd, b.binary(spv::OpFDiv, -1, tangent), tangent);
  }
  const Value sine = b.glsl(GLSLstd450Sin, {angle});
  const Value result = b.select(is_odd, b.glsl(GLSLstd450Cos, {angle}), sine);
  const Value is_opposite = b.not_equal(b.logical_and(quadrant, 2), 0);
  return b.select(is_opposite, b.negate(result), result);
}

// `function` is the module's one for this instruction, or 0 before its first use.
Value safe_periodic(Builder& b, Instruction call, Id& function) {
  const Value x = call.arg(0);
  if (is_within(x, kPi)) return {};
  const Type type = call.type();
  const Type wide = b.module().float_type(type.components());
  if (function == 0) {
    function = Builder::function(wide.scalar(), {wide.scalar()},
                                 [&](Builder& body, std::span<const Value> parameters) {
                                   return periodic(body, call.glsl(), parameters[0]);
                                 });
  }
  const Value angles = type == wide ? x : b.op(spv::OpFConvert, wide, {x});
  const Value result =
      b.each_component(wide, [&](Word at) { return b.call(function, {b.component(angles, at)}); });
  return type == wide ? result : b.op(spv::OpFConvert, type, {result});
}

// Unlike a clamp, this keeps a NaN.
Value safe_inverse(Builder& b, Instruction call) {
  const Value x = call.arg(0);
  if (is_within(x, 1)) return {};
  const Value is_outside = is_beyond(b, x, 1);
  return b.clone_op(call, {b.select(is_outside, b.glsl(GLSLstd450FSign, {x}), x)});
}

Value safe_atan2(Builder& b, Instruction call) {
  const Value y = call.arg(0);
  const Value x = call.arg(1);
  if (is_never_zero(x) || is_never_zero(y)) return {};
  const Value on_axis = b.equal(y, 0);
  const Value at_origin = b.logical_and(on_axis, b.equal(x, 0));
  return b.select(at_origin, 0, b.clone_op(call));
}

Value safe_tanh(Builder& b, Instruction call) {
  // Here tanh has rounded to 1, and exp(2x) has not yet overflowed.
  const bool narrow = call.type().width() == 16 ||
                      b.module().decoration(call.id(), spv::DecorationRelaxedPrecision);
  const double limit = narrow ? 5 : 10;
  const Value x = call.arg(0);
  if (is_within(x, limit)) return {};
  const Value saturates = is_beyond(b, x, limit);
  const Value sign = b.glsl(GLSLstd450FSign, {x});
  return b.select(saturates, sign, b.clone_op(call));
}

void run(Pass& pass) {
  Id sine = 0;
  Id cosine = 0;
  Id tangent = 0;
  pass.replace([&](Builder& b, Instruction call) -> Value {
    if (!call.type().is_float()) return {};
    switch (call.glsl()) {
      case GLSLstd450Sin: return safe_periodic(b, call, sine);
      case GLSLstd450Cos: return safe_periodic(b, call, cosine);
      case GLSLstd450Tan: return safe_periodic(b, call, tangent);
      case GLSLstd450Atan2: return safe_atan2(b, call);
      case GLSLstd450Tanh: return safe_tanh(b, call);
      default: return safe_inverse(b, call);
    }
  });
}

}  // namespace

extern constexpr Patch safe_trig{
    .name = "safe-trig",
    .group = Group::Floats,
    .summary =
        "Keeps the arguments of sin, cos, tan, asin, acos, atan and tanh in their safe range.",
    .mends =
        "Waves and noise turn blocky or freeze as the game's clock grows, because sin and cos "
        "need be accurate only from -pi to pi. Black specks come from acos(1.0000001), atan(0, 0) "
        "or the tanh of a large number. With the patch, sin, cos and tan are as accurate for any "
        "finite angle as for a small one, asin and acos clamp their argument, atan(0, 0) is 0, "
        "and tanh saturates to 1 or -1. It is not neutral, because a correct shader may rely on "
        "acos(2) being NaN.",
    .cost =
        "Each component of a sin, cos or tan gains about 20 instructions, and about 80 more run "
        "if its angle is beyond pi. The other functions gain four.",
    .declines =
        "It leaves a call whose argument is a constant in range. Direct3D 9, 10 and 11 have only "
        "sin and cos, and build the rest from arithmetic. In their shaders, safe-sqrt mends asin "
        "and acos, finite-div mends atan2, and finite-exp mends tanh. Direct3D 12's atan2 needs "
        "finite-div too.",
    .triggers = {GLSLstd450Sin, GLSLstd450Cos, GLSLstd450Tan, GLSLstd450Asin, GLSLstd450Acos,
                 GLSLstd450Atan2, GLSLstd450Tanh},
    .run = run,
};

}  // namespace shadermend::patches
