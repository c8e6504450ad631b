// A shift by the width or more is undefined. Direct3D and most GPUs use the count's low bits, but
// an optimiser that can see the count may answer anything.
#include "pass/pass.hpp"
#include "spirv/analysis/access_path.hpp"
#include "spirv/analysis/known_values.hpp"

namespace shadermend::patches {
namespace {

bool is_below(Value count, Word width) {
  const auto is_small = [&](Value x) {
    return constant_bits_are(x, [&](std::uint64_t bits) { return bits < width; });
  };
  const Instruction source = count.definition();
  if (source.op() == spv::OpBitwiseAnd) return is_small(source.arg(1)) || is_small(source.arg(0));
  return is_small(count) || largest_index(count) < width;
}

void run(Pass& pass) {
  pass.edit([](Builder& b, Instruction shift) {
    if (!shift.type().is_integer()) return false;
    const Word width = shift.type().width();
    const Value count = shift.arg(1);
    if (is_below(count, width)) return false;
    shift.set_arg(1, b.logical_and(count, width - 1));
    return true;
  });
}

}  // namespace

extern constexpr Patch mask_shift{
    .name = "mask-shift",
    .group = Group::Integers,
    .neutral = true,
    .summary = "Wraps shift counts at the width of the value that is shifted.",
    .mends =
        "Masks, hashes and packed values are wrong, because the shader shifts by 32 or more and "
        "expects the count to wrap, as it does in Direct3D.",
    .cost = "Each shift gains one instruction, which most drivers remove again.",
    .declines =
        "It leaves a count that is a constant in range or is masked already, and expressions of "
        "specialization constants.",
    .triggers = {spv::OpShiftLeftLogical, spv::OpShiftRightLogical, spv::OpShiftRightArithmetic},
    .run = run,
};

}  // namespace shadermend::patches
