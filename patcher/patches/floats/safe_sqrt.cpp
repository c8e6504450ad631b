// Rounding leaves 1 - x * x a little below 0, and a degenerate triangle has a normal of length 0.
// Direct3D 9 forgave both; most Vulkan drivers answer NaN.
#include "pass/pass.hpp"
#include "spirv/analysis/known_values.hpp"

namespace shadermend::patches {
namespace {

// The squared length also catches a vector so short that it underflows.
Value safe_normalize(Builder& b, Instruction call) {
  const Value x = call.arg(0);
  const Value size = x.type().is_vector() ? b.op(spv::OpDot, x.type().scalar(), {x, x}) : x;
  const Value is_zero = b.equal(size, 0);
  return b.select(is_zero, 0, b.clone_op(call));
}

void run(Pass& pass) {
  pass.replace([](Builder& b, Instruction call) -> Value {
    if (!call.type().is_float()) return {};
    const Value x = call.arg(0);
    if (call.glsl() == GLSLstd450Normalize) {
      return is_never_zero(x) ? Value() : safe_normalize(b, call);
    }
    const bool needs_magnitude = !is_never_negative(x);
    const bool can_divide_by_zero = call.glsl() == GLSLstd450InverseSqrt && !is_never_zero(x);
    if (!needs_magnitude && !can_divide_by_zero) return {};
    const Value root = b.clone_op(call, {needs_magnitude ? b.abs(x) : x});
    return can_divide_by_zero ? b.select(b.equal(x, 0), largest_float(x.type()), root) : root;
  });
}

}  // namespace

extern constexpr Patch safe_sqrt{
    .name = "safe-sqrt",
    .group = Group::Floats,
    .summary = "Gives sqrt, inversesqrt and normalize an answer for negative numbers and zero.",
    .mends =
        "Edges and highlights have black or white specks, often spread by bloom, because the root "
        "of a negative number and the direction of a zero vector are NaN. With the patch, sqrt "
        "and inversesqrt take the magnitude of their argument, inversesqrt(0) is the largest "
        "float, and normalize(0) is 0. It is not neutral, because a correct shader may rely on "
        "the NaN or the infinity.",
    .cost = "It adds one instruction to sqrt, and three to inversesqrt and normalize.",
    .declines =
        "It leaves an argument that is plainly safe, such as a constant, abs(x), dot(v, v) or "
        "max(x, 0). It sees normalize when that is written v * inversesqrt(dot(v, v)), as "
        "Direct3D's compilers write it. For v / length(v) and v / sqrt(dot(v, v)), use finite-div.",
    .triggers = {GLSLstd450Sqrt, GLSLstd450InverseSqrt, GLSLstd450Normalize},
    .run = run,
};

}  // namespace shadermend::patches
