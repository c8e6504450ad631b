// Vulkan promises sin and cos only from -pi to pi, and nothing for asin(1.0000001) or atan(0, 0).
// A tanh made of exponentials divides infinity by infinity.
#include <cmath>
#include <numbers>

#include "pass/pass.hpp"
#include "spirv/analysis/known_values.hpp"

namespace shadermend::patches {
namespace {

constexpr double kPi = std::numbers::pi;
// It has 8 significant bits, so its product with up to 65,536 turns is exact.
constexpr double kMostOfATurn = 6.28125;

bool is_within(Value x, double limit) {
  return constant_reals_are(x, [&](double number) { return std::abs(number) <= limit; });
}

Value is_beyond(Builder& b, Value x, double limit) {
  return b.compare(spv::OpFOrdGreaterThan, b.abs(x), limit);
}

// An angle that is in range already keeps every bit.
Value reduced(Builder& b, Value angle) {
  const Type type = angle.type();
  const Type wide = b.module().float_type(type.components());
  if (type != wide) angle = b.op(spv::OpFConvert, wide, {angle});
  const Value turns = b.glsl(GLSLstd450RoundEven, {b.mul(angle, 0.5 / kPi)});
  b.set_precise(true);
  angle = b.sub(angle, b.mul(turns, kMostOfATurn));
  angle = b.sub(angle, b.mul(turns, 2 * kPi - kMostOfATurn));
  // Rounding can overshoot, by as much as the angle's own last digit. Either end of the range is
  // the same direction.
  angle = b.select(is_beyond(b, angle, kPi), kPi, angle);
  return type == wide ? angle : b.op(spv::OpFConvert, type, {angle});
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
  pass.replace([](Builder& b, Instruction call) -> Value {
    if (!call.type().is_float()) return {};
    const Value x = call.arg(0);
    switch (call.glsl()) {
      case GLSLstd450Atan2: return safe_atan2(b, call);
      case GLSLstd450Tanh: return safe_tanh(b, call);
      case GLSLstd450Asin:
      case GLSLstd450Acos:
        return is_within(x, 1) ? Value() : b.clone_op(call, {b.glsl(GLSLstd450FClamp, {x, -1, 1})});
      default: return is_within(x, kPi) ? Value() : b.clone_op(call, {reduced(b, x)});
    }
  });
}

}  // namespace

extern constexpr Patch safe_trig{
    .name = "safe-trig",
    .group = Group::Floats,
    .neutral = true,
    .summary =
        "Keeps the arguments of sin, cos, tan, asin, acos, atan and tanh in their safe range.",
    .mends =
        "Waves and noise that turn blocky or freeze as the clock grows, because sin and cos are "
        "accurate only from -pi to pi; and black specks from acos(1.0000001), atan(0, 0) or the "
        "tanh of a large number. With it, asin and acos clamp their argument, atan(0, 0) is 0, and "
        "tanh saturates to 1 or -1.",
    .cost =
        "Nine instructions for sin, cos and tan, and two more for 16-bit floats; one for asin and "
        "acos; four for atan(y, x) and tanh.",
    .declines = "It leaves a call whose argument is a constant in range.",
    .triggers = {GLSLstd450Sin, GLSLstd450Cos, GLSLstd450Tan, GLSLstd450Asin, GLSLstd450Acos,
                 GLSLstd450Atan2, GLSLstd450Tanh},
    .run = run,
};

}  // namespace shadermend::patches
